/** What the user can do. Each goes through the outbox, dated from this moment. */

import { signal } from "@preact/signals";
import { address, type Body, call, type Method, type Path, type Values } from "../api/client";
import type { Memory } from "../api/types";
import { localTime } from "../text/days";
import { say } from "../text/say";
import type { Item } from "./kept";
import { notify } from "./notice";
import * as outbox from "./outbox";
import { shrunk } from "./pictures";
import { device, isReachable } from "./session";
import { type Outcome, sync, watchers } from "./sync";

/** Cards hold a memory as it was. These are the ones that this tab has changed since. */
export const rewritten = signal(new Map<number, Memory>());
export const reverted = signal(new Set<number>());
export const finished = signal(new Set<string>());
export const occurrenceOf = (memory: Memory) => `${memory.id} ${memory.when}`;

async function queue<M extends Method, P extends Path<M>>(
  method: M,
  path: P,
  values: Values,
  body: Body<M, P> | object,
  rest: Pick<outbox.Entry, "label" | "effect" | "files">,
) {
  const said_at = new Date().toISOString();
  const entry = await outbox.add({
    ...rest,
    key: outbox.newKey(),
    profile: device.peek()?.profile ?? "",
    method,
    url: address(path, method === "delete" || rest.files?.length ? { ...values, said_at } : values),
    body: { ...(body as object), said_at },
    state: "new",
  });
  void sync();
  return entry;
}

/** Throws if the server refuses it, and resolves once it is saved or has to wait. */
async function settled(entry: outbox.Entry) {
  if (!isReachable.peek()) return;
  const { reply, error } = await new Promise<Outcome>((resolve) => watchers.set(entry.id, resolve));
  if (error) throw error;
  const memories = [reply ?? []].flat() as Memory[];
  rewritten.value = new Map([...rewritten.peek(), ...memories.map((each) => [each.id, each] as const)]);
}

/** The outbox is on the disk, where a private memory's words have no place. */
const named = (memory: Memory) => (memory.private ? say("private") : (memory.shown ?? memory.text));

export const tell = (text: string, files: File[] = []) =>
  queue(
    "post",
    files.length ? "/v1/ask/attachments" : "/v1/ask",
    {},
    { text },
    { label: text, files, effect: { type: "message", text } },
  );

export function addItem(list: string, text: string) {
  const label = say("adding", { text, list });
  return queue(
    "patch",
    "/v1/lists/{name}",
    { name: list },
    { add: [text] },
    { label, effect: { type: "add", list, text } },
  );
}

export async function tickItem(list: string, { text, memory }: Item) {
  // A sentence that holds several items has one number for them all.
  const done = [memory?.kind === "item" ? `#${memory.id}` : text];
  const label = say("ticking", { text: memory?.private ? say("private") : text });
  const effect = memory?.private
    ? ({ type: "close", memory: memory.id } as const)
    : ({ type: "tick", list, text } as const);
  await queue("patch", "/v1/lists/{name}", { name: list }, { done }, { label, effect });
}

export function untickItem(list: string, { text, memory }: Item) {
  const entry = outbox.unsaved
    .peek()
    .findLast(({ effect }) =>
      effect.type === "tick"
        ? effect.list === list && effect.text === text
        : effect.type === "close" && effect.memory === memory?.id,
    );
  return takeBack(entry, () => {
    if (memory?.kind !== "item" || device.peek()?.list) return addItem(list, text);
    return restore(memory, memory.private ? undefined : { type: "add", list, text });
  });
}

export async function finish(memory: Memory) {
  const { id, when, repeats } = memory;
  const label = say("ticking", { text: named(memory) });
  const body = repeats && when ? { on: localTime(when) } : {};
  await queue("post", "/v1/memories/{id}/done", { id }, body, {
    label,
    effect: { type: "close", memory: id, when },
  });
  finished.value = new Set([...finished.peek(), occurrenceOf(memory)]);
  notify(label, () => reopen(memory));
}

export async function reopen(memory: Memory) {
  const entry = outbox.unsaved
    .peek()
    .findLast(
      ({ effect }) => effect.type === "close" && effect.memory === memory.id && effect.when === memory.when,
    );
  await takeBack(entry, () => undoLast(memory));
  finished.value = new Set([...finished.peek()].filter((each) => each !== occurrenceOf(memory)));
}

/** `to` is a day, or a day and a time by this device's clock. Of something that repeats, one occurrence moves. */
export async function move(memory: Memory, to: string) {
  const { id, when, repeats } = memory;
  const words = to.replace("T", " ");
  const rest = {
    label: say("moving", { text: named(memory) }),
    effect: { type: "move", memory: id, when, to },
  } as const;
  const entry = await (repeats && when
    ? queue("post", "/v1/memories/{id}/snooze", { id }, { until: words, on: localTime(when) }, rest)
    : queue("patch", "/v1/memories/{id}", { id }, { when: words }, rest));
  await settled(entry);
  notify(rest.label, () => takeBack(entry, () => undoLast(memory)));
}

export const snooze = (memory: Memory, minutes: number) =>
  move(memory, localTime(new Date(Date.now() + minutes * 60_000).toISOString()));

export async function edit(memory: Memory, changes: Body<"patch", "/v1/memories/{id}">) {
  const label = say("editing", { text: named({ ...memory, private: memory.private || !!changes.private }) });
  await settled(
    await queue("patch", "/v1/memories/{id}", { id: memory.id }, changes, {
      label,
      effect: { type: "edit" },
    }),
  );
}

export async function addFiles(memory: Memory, files: File[]) {
  const label = say("attaching", { text: named(memory) });
  const rest = { label, files: await Promise.all(files.map(shrunk)), effect: { type: "edit" } } as const;
  await settled(await queue("post", "/v1/memories/{id}/attachments", { id: memory.id }, {}, rest));
}

export async function forget(memory: Memory) {
  const label = say("forgetting", { text: named(memory) });
  const entry = await queue(
    "delete",
    "/v1/memories/{id}",
    { id: memory.id },
    {},
    { label, effect: { type: "close", memory: memory.id } },
  );
  await settled(entry);
  notify(label, () => takeBack(entry, () => restore(memory)));
}

export async function restore(memory: Memory, effect: outbox.Effect = { type: "edit" }) {
  const label = say("restoring", { text: named(memory) });
  await settled(await queue("post", "/v1/memories/{id}/restore", { id: memory.id }, {}, { label, effect }));
}

export async function revert(id: number) {
  await settled(
    await queue(
      "post",
      "/v1/changes/{id}/revert",
      { id },
      {},
      { label: say("undoing"), effect: { type: "edit" } },
    ),
  );
  reverted.value = new Set([...reverted.peek(), id]);
}

/** What has never left the device is simply not sent. */
async function takeBack(entry: outbox.Entry | undefined, onTheServer: () => Promise<unknown>) {
  const now = outbox.unsaved.peek().find((each) => each.id === entry?.id);
  if (now?.state === "new" || now?.state === "refused") return outbox.drop(now);
  if (now) await settled(now);
  return onTheServer();
}

/** That memory's own last change, since somebody else may have made a later one. */
async function undoLast(memory: Memory) {
  const changes = await call("get", "/v1/changes", { limit: 20 });
  const last = changes.find((change) => change.before.some((each) => each.id === memory.id));
  if (last) await revert(last.id);
}
