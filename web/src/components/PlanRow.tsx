import type { Memory } from "../api/types";
import { finish, reopen } from "../state/actions";
import { type Plan, today } from "../state/kept";
import { complain } from "../state/notice";
import { show } from "../state/sheet";
import { clockOf, dayOf } from "../text/days";
import { dateOf, moment } from "../text/format";
import { say } from "../text/say";
import { Icon } from "./Icon";
import { Note, Unsaved } from "./MemoryRow";

export function Tick({
  label,
  isDone,
  onTick,
}: {
  label: string;
  isDone?: boolean;
  onTick: () => Promise<unknown>;
}) {
  return (
    <label class="tick">
      <input type="checkbox" aria-label={label} checked={isDone} onChange={() => onTick().catch(complain)} />
      <Icon name="check" />
    </label>
  );
}

const isRoutine = ({ repeats }: Memory) =>
  /FREQ=DAILY/.test(repeats ?? "") && !/INTERVAL=(?!1\b)/.test(repeats ?? "");

/** A daily dose would bury the other plans, so it stands only on its next day. */
export function withoutRoutine(due: Memory[]) {
  const dayIn = ({ when }: Memory) => dayOf(when ?? "");
  const coming = Map.groupBy(
    due.filter((memory) => dayIn(memory) >= today()),
    ({ id }) => id,
  );
  return due.filter(
    (memory) => !isRoutine(memory) || dayIn(memory) === dayIn(coming.get(memory.id)?.[0] ?? memory),
  );
}

/** An entry of the agenda. Under its `day`, the time is enough. */
export function PlanRow({ plan: { memory, isDone, isUnsaved }, day }: { plan: Plan; day?: string }) {
  const { when, until, repeats } = memory;
  const text = memory.shown ?? memory.text;
  const isThatDay = when && dayOf(when) === day && dayOf(until ?? when) === day;
  const time = isThatDay ? [when, until].flatMap((each) => (each && clockOf(each)) || []).join("–") : "";
  const date = isThatDay || !when ? "" : repeats ? moment(when) : dateOf(memory);
  return (
    <li class={isDone ? "row done" : "row"}>
      {memory.kind === "todo" || memory.kind === "item" || isRoutine(memory) ? (
        <Tick label={text} isDone={isDone} onTick={async () => (isDone ? reopen(memory) : finish(memory))} />
      ) : (
        <span class="tick event">
          <Icon name="date" />
        </span>
      )}
      <button
        type="button"
        class="body"
        onClick={() => show({ type: "memory", id: memory.id, memory, isOccurrence: true })}
      >
        <span class="text">{text}</span>
        <span class="notes">
          {date && <Note text={date} />}
          {repeats && <Note icon="repeat" text={say(isRoutine(memory) ? "every_day" : "repeats")} />}
          {memory.private && <Note icon="lock" text={say("private")} />}
          {isUnsaved && <Unsaved />}
        </span>
      </button>
      {time && <span class="figure time">{time}</span>}
    </li>
  );
}
