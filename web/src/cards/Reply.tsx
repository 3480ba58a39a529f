/** One exchange: what was said, the answer with its cards, and how it was reached. */

import type { Card, Turn } from "../api/types";
import { Unsaved } from "../components/MemoryRow";
import { LocalFiles } from "../components/Pictures";
import { Words } from "../components/Words";
import { latest, progress, turns } from "../state/conversation";
import { type Entry, waiting } from "../state/outbox";
import { isReachable } from "../state/session";
import { say } from "../text/say";
import { AnyCard } from "./AnyCard";
import { prose } from "./prose";

/** `isBrief` leaves out the message where a card repeats it. */
export function Reply({ turn, isBrief }: { turn: Turn; isBrief?: boolean }) {
  const isLast = turn === latest.value || turn === turns.value.at(-1);
  const warnings = isLast && latest.value?.message === turn.message ? latest.value.warnings : [];
  // A question that was passed over can no longer be answered.
  const cards = turn.cards.filter((card: Card) => isLast || card.type !== "question");
  const isEchoed = cards[0]?.type === "saved" && cards[0].memory.text === turn.message;
  const asked = [...(turn.pending ?? "").matchAll(/#(\d+)/g)].map(([, id]) => Number(id));
  const cited = [...turn.cited, ...turn.saved, ...asked];
  // What was done comes first, and a question stands by its buttons.
  const writes = cards.filter((card) => card.type === "saved" || card.type === "change");
  const question = cards.find((card) => card.type === "question");
  const asking = question && turn.answer.endsWith(question.question) ? question.question : "";
  const text = prose(turn.answer.slice(0, turn.answer.length - asking.length), cards);
  const drawn = (card: Card) => <AnyCard key={JSON.stringify(card).slice(0, 200)} card={card} />;
  return (
    <article class="exchange">
      {(isBrief || turn.message) && (
        <p class="said">{isBrief && (isEchoed || !turn.message) ? say("name") : turn.message}</p>
      )}
      {writes.map(drawn)}
      {text && <Words text={text} cited={cited} />}
      {cards.filter((card) => card !== question && !(writes as Card[]).includes(card)).map(drawn)}
      {question && (
        <div class="asking">
          {asking && <Words text={prose(asking, cards)} cited={cited} />}
          {drawn(question)}
        </div>
      )}
      {warnings.map((warning) => (
        <p class="warning" key={warning}>
          {warning}
        </p>
      ))}
      {turn.steps.length > 0 && (
        <details class="trace">
          <summary>{say("steps", { count: turn.steps.length })}</summary>
          <ol>
            {turn.steps.map((step) => (
              <li key={step.tool + step.seconds}>
                {step.thought && <p>{step.thought}</p>}
                <code>
                  {step.tool} {JSON.stringify(step.input)}
                </code>
                <p class="faint">{step.output}</p>
              </li>
            ))}
          </ol>
        </details>
      )}
    </article>
  );
}

/** A message that is still in the outbox. */
export function Pending({ entry }: { entry: Entry }) {
  const live = isReachable.value && entry.id === waiting.value[0]?.id && progress.value;
  return (
    <article class="exchange">
      <LocalFiles files={entry.files ?? []} />
      {entry.label && <p class="said unsaved">{entry.label}</p>}
      {live ? (
        <p class={live.text ? "words" : "working"} aria-busy="true">
          {live.text || (live.tool ? say("using", { tool: live.tool }) : say("working"))}
        </p>
      ) : (
        <p class="notes end">{entry.error ? <span class="problem">{entry.error}</span> : <Unsaved />}</p>
      )}
    </article>
  );
}
