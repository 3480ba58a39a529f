/** Each contact with the server: send the outbox in order, then refresh what the device keeps. */

import { batch } from "@preact/signals";
import { call, jsonOf, Refused, respond } from "../api/client";
import { followAnswer, type Listener } from "../api/events";
import type { Answer, Schemas } from "../api/types";
import { answered, conversationAt, open, progress } from "./conversation";
import { forgetKept, loadKept, refreshKept } from "./kept";
import { complain } from "./notice";
import * as outbox from "./outbox";
import { formOf } from "./pictures";
import { route } from "./router";
import { device, fault, isReachable, revision } from "./session";

const PROBE = 5000;
const UPLOAD = 180_000;
const RETRY = 4000;
const REFRESH = 20_000;
/** Somebody else ticked it first. */
const MOOT = ["lists.no_such_item", "agenda.not_open", "memory.unknown_id"];

export type Outcome = { reply?: unknown; error?: Refused };
/** Whoever is still waiting for an entry's outcome. They get nothing if it has to wait. */
export const watchers = new Map<number, (outcome: Outcome) => void>();

let isRunning = false;
let isWanted = false;
let timer: ReturnType<typeof setTimeout> | undefined;

export async function start() {
  await outbox.load().then(loadKept).catch(complain); // In that order, or a tick would show late.
  addEventListener("online", sync);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    revision.value++;
    void sync();
  });
  await sync();
}

export async function sync() {
  if (route.peek().code) return; // An answer to the old key could undo the pairing.
  isWanted = true;
  if (isRunning) return;
  isRunning = true;
  clearTimeout(timer);
  while (isWanted) {
    isWanted = false;
    await contact().catch(lost);
  }
  isRunning = false;
  const isBehind = outbox.waiting.peek().length > 0;
  const pause = isBehind || !isReachable.peek() ? RETRY : REFRESH;
  if (device.peek()) timer = setTimeout(() => (isBehind || !document.hidden) && sync(), pause);
}

/** What was kept for one key is not shown to another. The outbox waits for its own profile. */
export async function becomeDevice(next: Schemas["OwnDevice"] | null) {
  const last = device.peek();
  if (JSON.stringify(last) !== JSON.stringify(next)) device.value = next;
  if (last && (last.profile !== next?.profile || last.list !== next?.list)) {
    open(null);
    await forgetKept();
  }
}

async function contact() {
  await outbox.load();
  await becomeDevice(
    await call("get", "/v1/device", { profile: null }, { signal: AbortSignal.timeout(PROBE) }),
  );
  const wasAway = !isReachable.peek();
  isReachable.value = true;
  for (let [next] = outbox.waiting.peek(); next && (await deliver(next)); ) [next] = outbox.waiting.peek();
  const saved = outbox.effects.peek().filter((entry) => entry.state === "saved");
  for (const entry of saved) tell(entry, {}); // Another tab may have sent it.
  if (saved.length || wasAway) revision.value++;
  await refreshKept();
  await Promise.all(saved.map(outbox.drop));
}

async function lost(error: unknown) {
  const isShutOut = error instanceof Refused && error.status === 401;
  isReachable.value = isShutOut;
  fault.value = error instanceof Refused ? error.message : "";
  release();
  if (isShutOut) await becomeDevice(null);
}

function release() {
  for (const watcher of watchers.values()) watcher({});
  watchers.clear();
}

/** False if the server cannot take it just now, and so nothing later may be sent. */
async function deliver(waiting: outbox.Entry) {
  // The server knows a repeat by its body too, so the conversation is settled before the first try.
  const isFirst = waiting.effect.type === "message" && waiting.state === "new";
  const body = isFirst
    ? { ...waiting.body, conversation: conversationAt(waiting.body.said_at) }
    : waiting.body;
  const entry = await outbox.update(waiting, { body, state: "tried" });
  try {
    await (entry.effect.type === "message" ? ask(entry, entry.effect.text) : change(entry));
    return true;
  } catch (error) {
    if (!(error instanceof Refused) || error.status === 401) throw error;
    return refused(entry, error);
  } finally {
    progress.value = null;
  }
}

function sending({ body, files, key }: outbox.Entry) {
  const headers = { "Idempotency-Key": key };
  if (!files?.length) return { body, headers };
  const form = formOf(files, { text: body.text, conversation: body.conversation });
  return { body: form, headers, signal: AbortSignal.timeout(UPLOAD) };
}

async function change(entry: outbox.Entry) {
  const reply = await jsonOf(await respond(entry.method, entry.url, sending(entry)));
  await outbox.update(entry, { state: "saved" });
  tell(entry, { reply });
}

async function ask(entry: outbox.Entry, text: string) {
  progress.value = { text: "" };
  const listen: Listener = (event, data) => {
    if (event === "text") progress.value = { text: (progress.peek()?.text ?? "") + data.text };
    else if (event === "call" || event === "retry") progress.value = { tool: data.tool, text: "" };
  };
  const answer: Answer = await (entry.files?.length
    ? respond("post", entry.url, sending(entry)).then(jsonOf)
    : followAnswer(entry.url, sending(entry), listen));
  // Nothing was done with the words, as when the model is down, so they stay here.
  if (answer.status === "error" && !answer.steps.length) throw new Refused(400, "failed", answer.answer);
  await batch(() => {
    answered(text, entry.body.said_at, answer);
    return outbox.update(entry, { state: "saved" });
  });
}

async function refused(entry: outbox.Entry, error: Refused) {
  const isTick = entry.effect.type === "tick" || entry.effect.type === "close";
  if (error.status === 429 || error.status === 503) {
    await outbox.update(entry, { error: error.message });
    release();
    return false;
  }
  if (error.code === "agent.unknown_conversation") {
    open(null);
    await outbox.update(entry, { state: "new", key: outbox.newKey() });
  } else if (error.code === "serve.key_reused" || (isTick && MOOT.includes(error.code))) {
    await outbox.update(entry, { state: "saved" });
    tell(entry, {});
  } else if (tell(entry, { error })) {
    await outbox.drop(entry);
  } else {
    await outbox.update(entry, { state: "refused", error: error.message });
  }
  return true;
}

function tell(entry: outbox.Entry, outcome: Outcome) {
  watchers.get(entry.id)?.(outcome);
  return watchers.delete(entry.id);
}
