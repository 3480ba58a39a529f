import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./App";
import { loadDraft } from "./state/draft";
import { notify } from "./state/notice";
import { renewIfLapsed } from "./state/push";
import { isUntrusted, language, theme } from "./state/session";
import { start } from "./state/sync";
import { say } from "./text/say";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/content.css";

effect(() => {
  document.documentElement.lang = language.value === "zh" ? "zh-Hans" : "en";
  document.documentElement.dataset.theme = theme.value;
});

render(<App />, document.body);
start()
  .then(renewIfLapsed)
  .catch(() => notify(say("push_lapsed")));
void loadDraft();

// At a desk, `/` goes to the box from anywhere.
addEventListener("keydown", (event) => {
  if (event.key !== "/" || (event.target as Element).closest("input, textarea, dialog")) return;
  event.preventDefault();
  document.getElementById("box")?.focus();
});
if (matchMedia("(pointer: fine)").matches) document.getElementById("box")?.focus();

// Over plain HTTP there is none, unless the server is on this machine.
navigator.serviceWorker?.register("/worker.js").catch(() => {
  isUntrusted.value = location.protocol === "https:" && !navigator.serviceWorker.controller;
});
// A notification was tapped while the app was open.
navigator.serviceWorker?.addEventListener("message", (event) => location.assign(event.data));
