import type { Memory, Schemas } from "../api/types";
import { MemoryRow, MemoryRows } from "../components/MemoryRow";
import { monthName, quantities, quantity } from "../text/format";
import { say } from "../text/say";

type Total = Schemas["TotalCard"];

export function TotalCard({ card }: { card: Total }) {
  if (!card.totals.length && !card.unread.length) return null;
  const isASum = (card.find ?? "sum") === "sum" && (card.flow === "spent" || card.flow === "earned");
  return (
    <div class="panel total stack tight">
      {isASum && <p class="sum">{quantities(card.totals)}</p>}
      <Bars card={card} />
      <details open={card.entries.length <= 3}>
        <summary>{say("entries", { count: card.entries.length })}</summary>
        <Entries card={card} />
      </details>
      <Uncounted memories={card.unread} />
    </div>
  );
}

/** The groups, with bars for those in the main unit. Units are never added together. */
export function Bars({ card, isUnsigned }: { card: Total; isUnsigned?: boolean }) {
  const unit = card.totals[0]?.unit;
  const size = (group: Total["groups"][number]) =>
    Math.abs(group.totals.find((each) => each.unit === unit)?.value ?? 0);
  const largest = Math.max(...card.groups.map(size)) || 1;
  return card.groups.length ? (
    <ul class="bars">
      {card.groups.map((group) => (
        <li key={group.name}>
          <span class="name">{/^\d{4}-\d\d$/.test(group.name) ? monthName(group.name) : group.name}</span>
          <span class="figure">
            {quantities(
              group.totals.map((each) => (isUnsigned ? { ...each, value: Math.abs(each.value) } : each)),
            )}
          </span>
          <i style={{ width: `${(100 * size(group)) / largest}%` }} />
        </li>
      ))}
    </ul>
  ) : null;
}

/** The latest first. */
export function Entries({ card }: { card: Total }) {
  // A bare figure was counted in the usual currency.
  const usual = card.totals.length === 1 ? (card.totals[0]?.unit ?? null) : null;
  const figure = (memory: Memory) => {
    const counted = memory.amounts.filter((amount) => amount.flow === card.flow);
    return (
      (counted.length ? counted : memory.amounts)
        .map((amount) => quantity({ ...amount, unit: amount.unit ?? usual }))
        .join("\n") || " "
    );
  };
  return (
    <ul class="rows">
      {card.entries.toReversed().map((memory) => (
        <MemoryRow key={memory.id} memory={memory} figure={figure(memory)} />
      ))}
    </ul>
  );
}

export function Uncounted({ memories }: { memories: Memory[] }) {
  return memories.length ? (
    <div class="stack tight">
      <p class="faint">{say("uncounted")}</p>
      <MemoryRows memories={memories} />
    </div>
  ) : null;
}
