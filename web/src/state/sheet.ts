import { signal } from "@preact/signals";
import type { Memory } from "../api/types";

export type Field = "text" | "when" | "amount" | "list" | "about";

/** The one dialog that is open over the screen. */
export type Opened =
  | { type: "memory"; id: number; memory?: Memory; field?: Field; isOccurrence?: boolean }
  | { type: "import"; file: File }
  | { type: "invite"; list?: string }
  | { type: "outbox" }
  | { type: "trust" };

export const sheet = signal<Opened | null>(null);

export function show(opened: Opened | null) {
  sheet.value = opened;
}

export const showMemory = (memory: Memory, field?: Field) =>
  show({ type: "memory", id: memory.id, memory, field });
