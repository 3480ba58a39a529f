/** Days are `2026-03-10`. The server also writes a year, a month, or a time with its offset. */

const DAY = 86_400_000;

export const hasTime = (when: string) => when.length > 10;

export const localDay = (moment: Date) =>
  new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const dayOf = (when: string) => (hasTime(when) ? localDay(new Date(when)) : when);

export const clockOf = (when: string) => (hasTime(when) ? new Date(when).toTimeString().slice(0, 5) : "");

/** `2026-03-10T15:30` by this device's clock, or just the day. */
export const localTime = (when: string) => (hasTime(when) ? `${dayOf(when)}T${clockOf(when)}` : when);

export const addDays = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);

export const daysBetween = (first: string, last: string) => (Date.parse(last) - Date.parse(first)) / DAY;

export function addMonths(month: string, months: number) {
  const first = new Date(month);
  first.setUTCMonth(first.getUTCMonth() + months);
  return first.toISOString().slice(0, 7);
}
