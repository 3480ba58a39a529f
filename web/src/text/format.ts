/** Dates and amounts, as the reader's language writes them. */

import type { Amount, Memory } from "../api/types";
import { today } from "../state/kept";
import { language } from "../state/session";
import { clockOf, dayOf, daysBetween } from "./days";
import { say } from "./say";

function locale() {
  if (language.value === "zh") return "zh-CN";
  return navigator.languages.find((each) => each.startsWith("en")) ?? "en-GB";
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** For a year, a month or a day. Making a format takes far longer than using one. */
export function calendar(day: string, parts: Intl.DateTimeFormatOptions) {
  const key = locale() + JSON.stringify(parts);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale(), { ...parts, timeZone: "UTC" });
  formats.set(key, format);
  return format.format(new Date(day));
}

export const monthName = (month: string) => calendar(month, { year: "numeric", month: "long" });

export function dayName(when: string) {
  const day = dayOf(when);
  if (day.length < 10) return day.length === 4 ? calendar(day, { year: "numeric" }) : monthName(day);
  const near = ["yesterday", "today", "tomorrow"][daysBetween(today(), day) + 1];
  if (near) return say(`day_${near}`);
  const isThisYear = day.slice(0, 4) === today().slice(0, 4);
  return calendar(day, {
    month: "short",
    day: "numeric",
    ...(isThisYear ? { weekday: "short" } : { year: "numeric" }),
  });
}

export const moment = (when: string) => `${dayName(when)} ${clockOf(when)}`.trim();

export function dateOf({ when, until, repeats, date }: Memory) {
  if (!when) return "";
  if (repeats) return date || say("repeats_from", { day: moment(when) });
  if (!until || until === when) return moment(when);
  return `${moment(when)} – ${dayOf(until) === dayOf(when) ? clockOf(until) : moment(until)}`;
}

const isCurrency = (unit: string | null) => /^[A-Z]{3}$/.test(unit ?? "");

export function quantity({ value, unit }: Pick<Amount, "value" | "unit">, isRough = false) {
  const cents = !unit && !Number.isInteger(value) ? 2 : undefined;
  const exact = { maximumFractionDigits: 8, minimumFractionDigits: Number.isInteger(value) ? 0 : cents };
  const rough =
    value < 10_000
      ? { maximumFractionDigits: 0 }
      : ({ notation: "compact", maximumSignificantDigits: 3 } as const);
  const digits = isRough ? rough : exact;
  if (unit && isCurrency(unit)) {
    return value.toLocaleString(locale(), { style: "currency", currency: unit, ...digits });
  }
  return `${value.toLocaleString(locale(), digits)} ${unit ?? ""}`.trim();
}

export const quantities = (figures: Pick<Amount, "value" | "unit">[]) =>
  figures.map((figure) => quantity(figure)).join(" + ");
