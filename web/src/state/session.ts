/** Who this device is, and how it likes things shown. */

import { computed, signal } from "@preact/signals";
import type { Schemas } from "../api/types";
import { remembered } from "./remembered";

export type Language = "en" | "zh";

export const device = remembered<Schemas["OwnDevice"] | null>("device", null);
export const chosenLanguage = remembered<Language | "auto">("language", "auto");
export const theme = remembered<"auto" | "light" | "dark">("theme", "auto");
export const language = computed<Language>(() => {
  if (chosenLanguage.value !== "auto") return chosenLanguage.value;
  return navigator.language.startsWith("zh") ? "zh" : "en";
});

/** By the last attempt. `navigator.onLine` knows nothing of the server. */
export const isReachable = signal(true);
/** What the server said, if it answers and yet cannot be used. */
export const fault = signal("");
/** The browser was told to go on past its warning, so it allows no cache and no notifications. */
export const isUntrusted = signal(false);
/** Raised when what the screens show may be out of date. */
export const revision = signal(0);

const agent = navigator.userAgent;
export const isApple = /iPhone|iPad/.test(agent) || (agent.includes("Mac") && navigator.maxTouchPoints > 1);
export const isInstalled = matchMedia("(display-mode: standalone)").matches;

/** A first name for the list of devices. */
export function deviceName() {
  if (isApple) return agent.includes("iPhone") ? "iPhone" : "iPad";
  const system = ["Android", "Windows", "Mac", "Linux"].find((name) => agent.includes(name));
  const browser = ["Edg", "Firefox", "Chrome", "Safari"].find((name) => agent.includes(name));
  return [system, browser?.replace("Edg", "Edge")].filter(Boolean).join(" · ");
}
