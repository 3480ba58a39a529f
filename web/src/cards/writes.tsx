/** What a message saved or changed. A tap corrects any part, or takes it back. */

import { useAttempt } from "../api/hooks";
import type { Memory, Schemas } from "../api/types";
import { Icon } from "../components/Icon";
import { asNow, Note, partsOf } from "../components/MemoryRow";
import { Problem } from "../components/Page";
import { Thumbnails } from "../components/Pictures";
import { forget, revert, reverted, rewritten } from "../state/actions";
import { complain } from "../state/notice";
import { showMemory } from "../state/sheet";
import { moment } from "../text/format";
import { say } from "../text/say";

function Heading({
  title,
  isUndone,
  undo,
}: {
  title: string;
  isUndone: boolean;
  undo?: () => Promise<unknown>;
}) {
  const { isBusy, error, attempt } = useAttempt();
  return (
    <>
      <div class="heading">
        <span class="verdict">
          <Icon name={isUndone ? "undo" : "check"} />
          {isUndone ? say("undone") : title}
        </span>
        {undo && !isUndone && (
          <button type="button" class="quiet" disabled={isBusy} onClick={() => attempt(undo)}>
            {say("undo")}
          </button>
        )}
      </div>
      <Problem error={error} />
    </>
  );
}

function Reading({ memory }: { memory: Memory }) {
  return (
    <>
      <button type="button" class="body" onClick={() => showMemory(memory)}>
        <span class="text">{memory.shown ?? memory.text}</span>
        <Thumbnails memory={memory} />
      </button>
      <div class="chips">
        {partsOf(memory).map((part) => (
          <button type="button" key={part.field + part.text} onClick={() => showMemory(memory, part.field)}>
            <Note {...part} />
          </button>
        ))}
      </div>
    </>
  );
}

export function SavedCard({ card }: { card: Schemas["SavedCard"] }) {
  const memory = asNow(card.memory);
  const isUndone = reverted.value.has(card.change) || memory.status === "forgotten";
  // A correction has overtaken the save, which can then no longer be reverted.
  const undo = () => (rewritten.value.has(memory.id) ? forget(memory) : revert(card.change));
  return (
    <div class={isUndone ? "panel write undone" : "panel write"}>
      <Heading
        title={say(card.is_new ? `saved_${memory.kind}` : "known")}
        isUndone={isUndone}
        undo={card.is_new ? undo : undefined}
      />
      <Reading memory={memory} />
    </div>
  );
}

/** For the items that a message put on a list. */
export function UndoAdding({ change }: { change: number }) {
  const { isBusy, attempt } = useAttempt();
  if (reverted.value.has(change)) return <span class="verdict">{say("undone")}</span>;
  return (
    <button
      type="button"
      class="quiet"
      disabled={isBusy}
      onClick={() => attempt(() => revert(change).catch(complain))}
    >
      {say("undo")}
    </button>
  );
}

const MOST_SHOWN = 5;
const summary = (memory: Memory) => [
  memory.shown ?? memory.text,
  ...partsOf(memory).map((part) => part.text),
];

/** In the list of recent changes, it also tells when, and for which words. */
export function ChangeCard({ card, isListed }: { card: Schemas["ChangeCard"]; isListed?: boolean }) {
  const isUndone = reverted.value.has(card.id);
  const statuses = new Set(card.after.slice(0, card.before.length).map((memory) => memory.status));
  const [status = "active"] = statuses.size === 1 ? statuses : [];
  const title = say(card.action === "undo" ? "undone" : status === "active" ? "changed" : `status_${status}`);
  return (
    <div class={isUndone ? "panel write undone" : "panel write"}>
      <Heading
        title={isListed ? `${title} · ${moment(card.at)}` : title}
        isUndone={isUndone}
        undo={() => revert(card.id)}
      />
      {isListed && card.message && !card.after.some(({ text }) => text === card.message) && (
        <q class="faint">{card.message}</q>
      )}
      {card.after.slice(0, MOST_SHOWN).map((after, at) => {
        const before = card.before[at];
        const lost = before ? summary(before).filter((part) => !summary(after).includes(part)) : [];
        return (
          <div key={after.id} class={after.status}>
            {lost.length > 0 && <del>{lost.join(" · ")}</del>}
            <Reading memory={isListed || isUndone ? after : asNow(after)} />
          </div>
        );
      })}
      {card.after.length > MOST_SHOWN && (
        <p class="faint">{say("and_more", { count: card.after.length - MOST_SHOWN })}</p>
      )}
    </div>
  );
}
