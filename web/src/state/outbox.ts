/** Every write waits here, on the disk, until the server has it. Its key makes a repeat harmless. */

import { computed, signal } from "@preact/signals";
import type { Method } from "../api/client";
import { device } from "./session";
import { readAll, remove, write } from "./storage";

/** What the screens show as done while the server has yet to say so. */
export type Effect =
  | { type: "message"; text: string }
  | { type: "add" | "tick"; list: string; text: string }
  | { type: "close"; memory: number; when?: string | null }
  | { type: "move"; memory: number; when?: string | null; to: string }
  | { type: "edit" };

export interface Entry {
  id: number;
  key: string;
  profile: string;
  method: Method;
  url: string;
  body: Record<string, unknown> & { said_at: string };
  files?: File[];
  label: string;
  effect: Effect;
  /** A `saved` entry stays until the cache has been refreshed, so that a tick cannot bounce back. */
  state: "new" | "tried" | "saved" | "refused";
  error?: string;
}

const entries = signal<Entry[]>([]);
const own = computed(() => entries.value.filter((entry) => entry.profile === device.value?.profile));

export const effects = computed(() => own.value.filter((entry) => entry.state !== "refused"));
export const unsaved = computed(() => own.value.filter((entry) => entry.state !== "saved"));
export const waiting = computed(() => unsaved.value.filter((entry) => entry.state !== "refused"));
export const strandedCount = computed(() => entries.value.filter((entry) => entry.state !== "saved").length);

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Another tab may have added entries, or sent this tab's and cleared them away. */
export async function load() {
  const known = entries.peek();
  const stored = await readAll<Entry>("outbox");
  const merged = new Map(entries.peek().map((entry) => [entry.id, entry]));
  const dropped = known.filter(({ id }) => !merged.has(id)); // By the user, while the disk was being read.
  for (const entry of known) merged.set(entry.id, { ...entry, state: "saved" });
  for (const entry of stored) merged.set(entry.id, entry);
  for (const { id } of dropped) merged.delete(id);
  entries.value = [...merged.values()].sort((a, b) => a.id - b.id);
}

export async function add(entry: Omit<Entry, "id">) {
  const added = { ...entry, id: Number(await write("outbox", entry)) };
  entries.value = [...entries.peek().filter((each) => each.id !== added.id), added];
  void navigator.storage?.persist(); // Or a browser that is short of room may clear it.
  return added;
}

export async function update(entry: Entry, changes: Partial<Entry>) {
  const changed = { ...entry, ...changes };
  entries.value = entries.peek().map((each) => (each.id === entry.id ? changed : each));
  await write("outbox", changed);
  return changed;
}

export async function drop(entry: Entry) {
  entries.value = entries.peek().filter((each) => each.id !== entry.id);
  await remove("outbox", entry.id);
}
