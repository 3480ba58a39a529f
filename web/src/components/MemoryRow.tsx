import type { ComponentChildren } from "preact";
import type { Memory } from "../api/types";
import { rewritten } from "../state/actions";
import { type Field, showMemory } from "../state/sheet";
import { dateOf, dayName, quantity } from "../text/format";
import { say } from "../text/say";
import { Icon, type IconName } from "./Icon";
import { Thumbnails } from "./Pictures";

/** A card's memory, with any correction made since. */
export const asNow = (memory: Memory) => rewritten.value.get(memory.id) ?? memory;

export interface Part {
  field: Field;
  icon?: IconName;
  text: string;
}

/** How the sentence was read. */
export function partsOf(memory: Memory): Part[] {
  const amounts = memory.amounts.map((amount) => {
    const [figure, party] = [quantity(amount), amount.party ?? ""];
    if (party && (amount.flow === "lent" || amount.flow === "borrowed"))
      return say(`loan_${amount.flow}`, { figure, party });
    return ["earned", "lent", "borrowed"].includes(amount.flow ?? "")
      ? `${say(`flow_${amount.flow}`)} ${figure}`
      : figure;
  });
  const parts: Part[] = [
    { field: "when", icon: memory.repeats ? "repeat" : "date", text: dateOf(memory) },
    ...amounts.map((text): Part => ({ field: "amount", icon: "money", text })),
    { field: "list", icon: "lists", text: memory.list ?? "" },
    { field: "about", icon: "person", text: memory.about.filter((name) => name !== "me").join(say("comma")) },
    { field: "text", icon: "lock", text: memory.private ? say("private") : "" },
  ];
  return parts.filter((part) => part.text);
}

export function Note({ icon, text }: { icon?: IconName; text: string }) {
  return (
    <span>
      {icon && <Icon name={icon} />}
      {text}
    </span>
  );
}

export const Unsaved = () => <Note icon="device" text={say("on_this_device")} />;

export function MemoryRow({ memory, figure }: { memory: Memory; figure?: string }) {
  const parts = figure ? [] : partsOf(memory);
  const isDated = parts[0]?.field === "when";
  return (
    <li class={`row ${memory.status}`}>
      <button type="button" class="body" onClick={() => showMemory(memory)}>
        <span class="text">{(memory.shown ?? memory.text).slice(0, 600)}</span>
        <Thumbnails memory={memory} />
        <span class="notes">
          {memory.status !== "active" && <span class="badge">{say(`status_${memory.status}`)}</span>}
          {!isDated && <Note text={dayName((figure && memory.when) || memory.said_at)} />}
          {parts.map((part) => (
            <Note key={part.field + part.text} {...part} />
          ))}
          {memory.kind === "note" && memory.source && (
            <Note icon="file" text={memory.source.split(/[/\\]/).pop() ?? ""} />
          )}
        </span>
      </button>
      {figure && <span class="figure">{figure}</span>}
    </li>
  );
}

export function MemoryRows({ memories, children }: { memories: Memory[]; children?: ComponentChildren }) {
  return (
    <ul class="panel rows">
      {memories.map((memory) => (
        <MemoryRow key={`${memory.id} ${memory.when}`} memory={memory} />
      ))}
      {children}
    </ul>
  );
}
