import { effect, signal } from "@preact/signals";

/** A small value that outlasts the tab, and is there before the first paint. */
export function remembered<T>(name: string, first: T) {
  const stored = localStorage.getItem(name);
  const value = signal<T>(stored === null ? first : JSON.parse(stored));
  effect(() => localStorage.setItem(name, JSON.stringify(value.value)));
  return value;
}
