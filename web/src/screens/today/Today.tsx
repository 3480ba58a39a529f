import { useState } from "preact/hooks";
import { useGet } from "../../api/hooks";
import { Empty, Loading, More, Page, Section } from "../../components/Page";
import { PlanRow, withoutRoutine } from "../../components/PlanRow";
import { kept, type Plan, planOf, today } from "../../state/kept";
import { isReachable } from "../../state/session";
import { dayOf } from "../../text/days";
import { calendar, dayName } from "../../text/format";
import { say } from "../../text/say";
import { Brief } from "./Brief";

/** Days are grouped here, since the agenda on the device may be from yesterday. */
function groupOf({ memory: { when, until, kind, repeats } }: Plan) {
  if (!when) return "undated";
  const [first, last, now] = [dayOf(when), dayOf(until ?? when), today()];
  if (last < now.slice(0, last.length)) return kind === "todo" && !repeats ? "overdue" : "past";
  if (first.length < 10) return "undated";
  if (first < now) return now; // It has begun, and goes on.
  return first;
}

const startOf = ({ memory: { when } }: Plan) => (when && when.length > 10 ? Date.parse(when) : 0);

export function Today() {
  const [now, agenda] = [today(), kept.value?.agenda];
  const plans = agenda
    ? [...agenda.overdue.toReversed(), ...withoutRoutine(agenda.due), ...agenda.undated.toReversed()].map(
        planOf,
      )
    : [];
  const groups = new Map<string, Plan[]>();
  for (const plan of plans) groups.set(groupOf(plan), [...(groups.get(groupOf(plan)) ?? []), plan]);
  const later = [...groups.keys()].filter((name) => /^\d/.test(name) && name !== now).sort();
  const group = (name: string, title: string) => (
    <Group key={name} name={name} title={title} plans={groups.get(name)} />
  );
  const first = useGet("/v1/memories", agenda && !plans.length ? { limit: 1 } : null);
  const isNew = first.data?.length === 0;
  return (
    <Page
      title={say("screen_today")}
      above={calendar(now, { weekday: "long", month: "long", day: "numeric" })}
    >
      {!agenda && (isReachable.value ? <Loading /> : <Empty icon="alert" text={say("unreachable")} />)}
      {isNew && <Empty icon="memories" text={say("welcome")} examples="try_first" />}
      {agenda && !isNew && (
        <div class="columns">
          <div class="stack">
            {groups.has(now) ? group(now, "") : <p class="panel padded faint">{say("nothing_today")}</p>}
            {group("overdue", say("overdue"))}
          </div>
          <Brief />
          <div class="stack">
            {later.map((day) => group(day, dayName(day)))}
            {group("undated", say("undated"))}
          </div>
        </div>
      )}
    </Page>
  );
}

function Group({ name, title, plans }: { name: string; title: string; plans?: Plan[] }) {
  const isADay = /^\d/.test(name);
  const [most, setMost] = useState(isADay ? 20 : 5);
  if (!plans) return null;
  const ordered = isADay ? plans.toSorted((a, b) => startOf(a) - startOf(b)) : plans;
  const rows = (
    <>
      <ul class="panel rows">
        {ordered.slice(0, most).map((plan) => (
          <PlanRow key={`${plan.memory.id} ${plan.memory.when}`} plan={plan} day={name} />
        ))}
      </ul>
      {plans.length > most && <More onClick={() => setMost(most + 50)} />}
    </>
  );
  return title ? (
    <Section title={title} tone={name === "overdue" ? "late" : undefined}>
      {rows}
    </Section>
  ) : (
    rows
  );
}
