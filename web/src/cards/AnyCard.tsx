import type { Card, Schemas } from "../api/types";
import { ListPanel } from "../components/ListPanel";
import { asNow, MemoryRows } from "../components/MemoryRow";
import { PlanRow, withoutRoutine } from "../components/PlanRow";
import { finished, occurrenceOf, tell } from "../state/actions";
import { planOf } from "../state/kept";
import { complain } from "../state/notice";
import { dayName } from "../text/format";
import { say } from "../text/say";
import { PersonCard } from "./PersonCard";
import { TotalCard } from "./TotalCard";
import { WeatherCard } from "./WeatherCard";
import { ChangeCard, SavedCard, UndoAdding } from "./writes";

export function AnyCard({ card }: { card: Card }) {
  switch (card.type) {
    case "saved":
      return <SavedCard card={card} />;
    case "change":
      return <ChangeCard card={card} />;
    case "question":
      return <QuestionCard card={card} />;
    case "memories":
      return <MemoryRows memories={card.memories.map(asNow)} />;
    case "agenda":
      return <AgendaCard card={card} />;
    case "list":
      return (
        <ListPanel name={card.name} isBrief aside={card.change && <UndoAdding change={card.change} />} />
      );
    case "total":
      return <TotalCard card={card} />;
    case "person":
      return <PersonCard card={card} />;
    case "weather":
      return <WeatherCard card={card} />;
  }
}

function QuestionCard({ card }: { card: Schemas["QuestionCard"] }) {
  return (
    <div class="buttons options">
      {card.options.map((option) => (
        <button type="button" key={option.reply} onClick={() => tell(option.reply).catch(complain)}>
          {option.label}
        </button>
      ))}
    </div>
  );
}

function AgendaCard({ card }: { card: Schemas["AgendaCard"] }) {
  const period = [...new Set([card.first, card.last])].map(dayName).join(" – ");
  const parts = [
    [period, withoutRoutine(card.due)],
    [say("overdue"), card.overdue],
    [say("undated"), card.undated],
  ] as const;
  const filled = parts.filter(([, memories]) => memories.length);
  return filled.length ? (
    <div class="panel">
      {filled.map(([title, memories]) => (
        <div key={title}>
          <p class="card-part">{title}</p>
          <ul class="rows">
            {memories.map((memory) => {
              const plan = planOf(memory);
              const isDone = plan.isDone || finished.value.has(occurrenceOf(memory));
              return <PlanRow key={occurrenceOf(memory)} plan={{ ...plan, isDone }} />;
            })}
          </ul>
        </div>
      ))}
    </div>
  ) : null;
}
