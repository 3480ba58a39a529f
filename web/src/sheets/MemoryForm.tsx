import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Body } from "../api/client";
import { useAttempt } from "../api/hooks";
import type { Amount, Memory } from "../api/types";
import { close } from "../components/Dialog";
import { Form, Input, Select, submitted, valuesOf } from "../components/fields";
import { Problem } from "../components/Page";
import { edit } from "../state/actions";
import { lists } from "../state/kept";
import type { Field } from "../state/sheet";
import { clockOf, dayOf } from "../text/days";
import { dateOf } from "../text/format";
import { say } from "../text/say";

const KINDS = ["fact", "event", "todo", "item"];
const FLOWS = ["spent", "earned", "lent", "borrowed", "measured", "counted"];
const BLANK: Partial<Amount> = { flow: "spent" };
const options = (prefix: string, names: string[]) =>
  names.map((name): [string, string] => [name, say(`${prefix}_${name}`)]);

type Typed = Record<string, string>;

/** Only what was touched is sent, since a part that is given no longer follows the text. */
function changesIn(was: Typed, now: Typed): Body<"patch", "/v1/memories/{id}"> {
  const isChanged = (prefix: string) =>
    Object.keys({ ...was, ...now }).some(
      (name) => name.startsWith(prefix) && (was[name] ?? "") !== (now[name] ?? ""),
    );
  const when = now.when_words ?? `${now.when_day} ${now.when_time}`.trim();
  const amounts = Object.keys(now)
    .flatMap((name) => (now[name] && /^amount_(\d+)$/.exec(name)?.[1]) || [])
    .map((at) => ({
      value: now[`amount_${at}`] ?? "",
      unit: now[`amount_${at}_unit`] || null,
      topic: now[`amount_${at}_topic`] || null,
      party: now[`amount_${at}_party`] || null,
      flow: now[`amount_${at}_flow`] as Amount["flow"],
    }));
  return {
    ...(isChanged("text") && { text: now.text }),
    ...(isChanged("kind") && { kind: now.kind as Memory["kind"] }),
    ...(isChanged("when") && (when ? { when } : { no_date: true })),
    ...(isChanged("amount") && { amounts }),
    ...(isChanged("list") && { list: now.list }),
    ...(isChanged("about") && { about: now.about?.split(/\s*[,，、]\s*/).filter(Boolean) }),
    ...(isChanged("private") && { private: !!now.private }),
  };
}

export function MemoryForm({ memory, field }: { memory: Memory; field: Field }) {
  const [amounts, setAmounts] = useState<Partial<Amount>[]>(memory.amounts);
  const { isBusy, error, attempt } = useAttempt();
  const first = useRef<Typed>({});
  const { when, until, repeats } = memory;
  const isOneDay = !when || (when.length >= 10 && !until && !repeats);

  useLayoutEffect(() => {
    const form = document.querySelector<HTMLFormElement>("dialog form");
    if (!form) return;
    first.current = valuesOf(form);
    queueMicrotask(() => form.querySelector<HTMLElement>(`[name^=${field}]`)?.focus()); // Once the dialog is open.
  }, []);

  function save(event: SubmitEvent) {
    const changes = changesIn(first.current, submitted(event));
    return Object.keys(changes).length ? attempt(() => edit(memory, changes).then(close)) : close();
  }

  return (
    <Form class="stack" onSubmit={save}>
      <textarea name="text" rows={3} aria-label={say("text")} defaultValue={memory.text} required />
      <div class="pairs">
        {isOneDay ? (
          <>
            <Input label={say("date")} name="when_day" type="date" first={when && dayOf(when)} />
            <Input label={say("time")} name="when_time" type="time" first={when && clockOf(when)} />
          </>
        ) : (
          <Input label={say("date_in_words")} name="when_words" first={dateOf(memory)} />
        )}
        <Select
          label={say("kind")}
          name="kind"
          first={memory.kind}
          options={options("kind", [...new Set([...KINDS, memory.kind])])}
        />
        <Input label={say("list")} name="list" first={memory.list} choices={[...lists.value.keys()]} />
        <Input label={say("screen_people")} name="about" first={memory.about.join(say("comma"))} />
      </div>
      {amounts.map((amount, at) => (
        <div class="pairs amount" key={at}>
          <Input label={say("amount")} name={`amount_${at}`} type="number" first={amount.value} />
          <Input
            label={say("unit")}
            name={`amount_${at}_unit`}
            first={amount.unit}
            choices={["CNY", "USD", "GBP", "EUR"]}
          />
          <Select
            label={say("flow")}
            name={`amount_${at}_flow`}
            first={amount.flow ?? "spent"}
            options={options("flow", FLOWS)}
          />
          <Input label={say("topic")} name={`amount_${at}_topic`} first={amount.topic} />
          <Input label={say("party")} name={`amount_${at}_party`} first={amount.party} />
        </div>
      ))}
      <div class="line">
        <label class="switch grow">
          <input type="checkbox" name="private" defaultChecked={memory.private} />
          {say("keep_private")}
        </label>
        <button type="button" class="quiet" onClick={() => setAmounts([...amounts, BLANK])}>
          {say("add_amount")}
        </button>
      </div>
      <Problem error={error} />
      <div class="buttons end foot">
        <button type="button" onClick={close}>
          {say("cancel")}
        </button>
        <button type="submit" class="primary" disabled={isBusy}>
          {say("save")}
        </button>
      </div>
    </Form>
  );
}
