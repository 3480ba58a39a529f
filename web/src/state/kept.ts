/** The agenda and the lists: all that the device keeps of the record. Each contact replaces them whole. */

import { computed, signal } from "@preact/signals";
import { call } from "../api/client";
import type { Memory, Schemas } from "../api/types";
import { addDays, daysBetween, localDay } from "../text/days";
import { effects } from "./outbox";
import { device } from "./session";
import { read, remove, write } from "./storage";

const AGENDA_DAYS = 14;

interface Kept {
  agenda?: Schemas["AgendaCard"];
  lists: Schemas["ListCard"][];
  /** Days by which the server's clock is ahead of this device's. */
  skew: number;
}

export const kept = signal<Kept | null>(null);

export const today = () => addDays(localDay(new Date()), kept.value?.skew ?? 0);

export async function loadKept() {
  const stored = await read<Kept>("kept", "record");
  kept.value ??= stored ?? null;
}

export async function refreshKept() {
  const [lists, agenda] = await Promise.all([
    call("get", "/v1/list-cards"),
    device.peek()?.list ? undefined : call("get", "/v1/agenda/card", { days: AGENDA_DAYS }),
  ]);
  const fresh = { agenda, lists, skew: agenda ? daysBetween(localDay(new Date()), agenda.first) : 0 };
  if (JSON.stringify(fresh) !== JSON.stringify(kept.peek())) kept.value = fresh;
  await write("kept", withoutPrivate(fresh), "record");
}

export async function forgetKept() {
  kept.value = null;
  await remove("kept", "record");
}

function withoutPrivate({ agenda, lists, skew }: Kept): Kept {
  const open = <T extends Memory>(memories: T[]) => memories.filter((memory) => !memory.private);
  return {
    agenda: agenda && {
      ...agenda,
      due: open(agenda.due),
      overdue: open(agenda.overdue),
      undated: open(agenda.undated),
    },
    lists: lists
      .map((list) => ({ ...list, items: list.items.filter((item) => !item.memory.private) }))
      .filter((list, at) => list.items.length || !lists[at]?.items.length),
    skew,
  };
}

export interface Plan {
  memory: Memory;
  isDone: boolean;
  isUnsaved: boolean;
}

/** A memory of the agenda as it will be once the outbox is sent. */
export function planOf(memory: Memory): Plan {
  let plan = { memory, isDone: false, isUnsaved: false };
  for (const { effect, state } of effects.value) {
    if (!("memory" in effect) || effect.memory !== memory.id) continue;
    if (memory.repeats && effect.when && effect.when !== plan.memory.when) continue;
    const change =
      effect.type === "move" ? { memory: { ...memory, when: effect.to, until: null } } : { isDone: true };
    plan = { ...plan, ...change, isUnsaved: state !== "saved" };
  }
  return plan;
}

export interface Item {
  text: string;
  memory?: Memory;
  isDone?: boolean;
  isUnsaved?: boolean;
}

/** The lists as they will be once the outbox is sent. */
export const lists = computed(() => {
  const found = new Map<string, Item[]>(kept.value?.lists.map((list) => [list.name, [...list.items]]));
  for (const { effect, state } of effects.value) {
    if (effect.type === "close") {
      const closed = (item: Item) =>
        item.memory?.id === effect.memory ? { ...item, isDone: true, isUnsaved: state !== "saved" } : item;
      for (const [name, items] of found) found.set(name, items.map(closed));
    }
    if (!("list" in effect)) continue;
    const items = found.get(effect.list) ?? [];
    const at = items.findIndex((item) => item.text.toLowerCase() === effect.text.toLowerCase());
    const marks = { isDone: effect.type === "tick", isUnsaved: state !== "saved" };
    if (at >= 0) items[at] = { text: effect.text, ...items[at], ...marks };
    else if (effect.type === "add") items.push({ text: effect.text, ...marks });
    found.set(effect.list, items);
  }
  return found;
});
