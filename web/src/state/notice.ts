import { signal } from "@preact/signals";

const SECONDS = 7;
/** Long enough to reach Undo by keyboard or screen reader. */
const SECONDS_TO_UNDO = 30;

/** A passing line above the box, with at most one thing to do about it. */
export const notice = signal<{ text: string; undo?: () => Promise<unknown> } | null>(null);

let timer: ReturnType<typeof setTimeout> | undefined;

export function notify(text: string, undo?: () => Promise<unknown>) {
  notice.value = { text, undo };
  clearTimeout(timer);
  timer = setTimeout(
    () => {
      notice.value = null;
    },
    (undo ? SECONDS_TO_UNDO : SECONDS) * 1000,
  );
}

export const complain = (error: Error) => notify(error.message);
