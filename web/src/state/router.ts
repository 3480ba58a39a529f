/** The address after `#`: `/people/Ana`, or `/today?memory=12` with a memory open. */

import { computed, signal } from "@preact/signals";

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

export const route = computed(() => {
  const [path = "", query] = hash.value.slice(1).split("?");
  const [, screen = "", part = ""] = path.split("/");
  return {
    screen,
    part: new URLSearchParams(`part=${part}`).get("part") ?? "", // Unlike decodeURIComponent, it never throws.
    memory: Number(new URLSearchParams(query).get("memory")) || null,
    code: new URLSearchParams(path).get("pair"),
  };
});

export const link = (screen: string, part?: string | number) =>
  part === undefined ? `#/${screen}` : `#/${screen}/${encodeURIComponent(part)}`;

/** With no new entry in the history. */
export function redirect(to: string) {
  history.replaceState(null, "", to);
  hash.value = location.hash;
}
