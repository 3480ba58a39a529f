/** The conversation that the box speaks into. Its words stay in memory, and off the disk. */

import { signal } from "@preact/signals";
import { call, Refused } from "../api/client";
import type { Answer, Turn } from "../api/types";
import { remembered } from "./remembered";

/** After this long, "it" and "yes" should not refer to what was said before. */
const PAUSE = 2 * 3600_000;
const LATEST_TURNS = 40;

export const current = remembered<{ id: number; at: number } | null>("conversation", null);
export const turns = signal<Turn[]>([]);
export const turnsWanted = signal(LATEST_TURNS);
/** The last reply, which the other screens show above the box. */
export const latest = signal<(Turn & Pick<Answer, "warnings">) | null>(null);
/** What the assistant is doing for the message that is on its way. */
export const progress = signal<{ tool?: string; text: string } | null>(null);

export function conversationAt(saidAt: string) {
  const open = current.peek();
  return open && Date.parse(saidAt) - open.at < PAUSE ? open.id : null;
}

export function open(id: number | null) {
  current.value = id === null ? null : { id, at: Date.now() };
  turns.value = [];
  turnsWanted.value = LATEST_TURNS;
  latest.value = null;
}

let loads = 0;

export async function loadTurns() {
  const [id, load] = [current.peek()?.id, ++loads];
  if (!id) return;
  try {
    const found = await call("get", "/v1/conversations/{id}", { id, limit: turnsWanted.peek() });
    if (load === loads && id === current.peek()?.id) turns.value = found.turns;
  } catch (error) {
    if (error instanceof Refused && error.status === 404) open(null);
  }
}

export function answered(message: string, at: string, answer: Answer) {
  loads++;
  const turn = { ...answer, id: -loads, at, message };
  const earlier = answer.conversation === current.peek()?.id ? turns.peek() : [];
  current.value = answer.conversation === null ? null : { id: answer.conversation, at: Date.parse(at) };
  turns.value = [...earlier, turn];
  latest.value = turn;
}
