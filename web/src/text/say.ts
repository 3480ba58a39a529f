import entries from "../../../data/messages/app.toml";
import { language } from "../state/session";

/** The catalogue's entry, filled in. Its `en_one` form, if any, serves a `count` of 1. */
export function say(key: string, values: Record<string, string | number> = {}) {
  const entry = entries[key];
  const one = language.value === "en" && values.count === 1 ? entry?.en_one : undefined;
  return (one ?? entry?.[language.value] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

export const canSay = (key: string) => key in entries;
