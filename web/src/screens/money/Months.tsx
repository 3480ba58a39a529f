import type { Schemas } from "../../api/types";
import { calendar, quantity } from "../../text/format";

interface Props {
  months: string[];
  total: Schemas["TotalCard"];
  chosen: string;
  onChoose: (month: string) => void;
}

/** A column for each month, in the currency most used. */
export function Months({ months, total, chosen, onChoose }: Props) {
  const unit = total.totals[0]?.unit ?? null;
  const sumOf = (month: string) =>
    total.groups.find((group) => group.name === month)?.totals.find((figure) => figure.unit === unit)
      ?.value ?? 0;
  const largest = Math.max(...months.map(sumOf)) || 1;
  return (
    <div class="months">
      {months.map((month) => (
        <button type="button" key={month} aria-pressed={month === chosen} onClick={() => onChoose(month)}>
          <span>{sumOf(month) ? quantity({ value: sumOf(month), unit }, true) : ""}</span>
          <i style={{ height: `${(6 * Math.max(sumOf(month), 0)) / largest}rem` }} />
          <span>{calendar(month, { month: "short" })}</span>
        </button>
      ))}
    </div>
  );
}
