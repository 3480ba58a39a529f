import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { addItem, tickItem, untickItem } from "../state/actions";
import { type Item, lists } from "../state/kept";
import { complain } from "../state/notice";
import { device } from "../state/session";
import { show, showMemory } from "../state/sheet";
import { say } from "../text/say";
import { Form, submitted } from "./fields";
import { Icon, IconButton } from "./Icon";
import { Note, Unsaved } from "./MemoryRow";
import { Tick } from "./PlanRow";

/** A list as it is now. What is ticked here stays in view, so that a slip of the thumb is put right. */
export function ListPanel({
  name,
  isBrief,
  aside,
}: {
  name: string;
  isBrief?: boolean;
  aside?: ComponentChildren;
}) {
  const [ticked, setTicked] = useState<Item[]>([]);
  const items = lists.value.get(name) ?? [];
  const gone = ticked.filter((item) => !items.some((each) => each.text === item.text));
  const place = (item: Item) => item.memory?.id ?? Number.MAX_SAFE_INTEGER;
  const shown = [...items, ...gone].sort((a, b) => place(a) - place(b));
  const isGuest = !!device.value?.list;

  async function toggle(item: Item) {
    const others = ticked.filter((each) => each.text !== item.text);
    await (item.isDone ? untickItem(name, item) : tickItem(name, item));
    setTicked(item.isDone ? others : [...others, { ...item, isDone: true, isUnsaved: false }]);
  }

  function add(event: SubmitEvent) {
    const { text } = submitted(event);
    const form = event.currentTarget as HTMLFormElement;
    if (!text) return;
    form.reset();
    addItem(name, text).catch(complain);
  }

  return (
    <div class="panel list">
      <div class="heading">
        <h2>{name}</h2>
        <span class="faint grow">{items.filter((item) => !item.isDone).length || ""}</span>
        {aside}
        {!isGuest && !isBrief && (
          <IconButton
            name="share"
            label={say("share_list", { name })}
            onClick={() => show({ type: "invite", list: name })}
          />
        )}
      </div>
      <ul class="rows">
        {shown.map((item) => (
          <li key={item.text} class={item.isDone ? "row done" : "row"}>
            <Tick label={item.text} isDone={item.isDone} onTick={() => toggle(item)} />
            <button
              type="button"
              class="body"
              onClick={() =>
                item.memory && !isGuest ? showMemory(item.memory) : toggle(item).catch(complain)
              }
            >
              <span class="text">{item.text}</span>
              <span class="notes">
                {item.memory?.private && <Note icon="lock" text={say("private")} />}
                {item.isUnsaved && <Unsaved />}
              </span>
            </button>
          </li>
        ))}
      </ul>
      {!isBrief && (
        <Form class="adder" onSubmit={add}>
          <Icon name="plus" />
          <input
            name="text"
            aria-label={say("add_to", { name })}
            placeholder={say("add_item")}
            enterkeyhint="enter"
          />
        </Form>
      )}
    </div>
  );
}
