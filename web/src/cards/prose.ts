import type { Card, Memory } from "../api/types";

function rowsOf(card: Card): Memory[] {
  switch (card.type) {
    case "question":
      return card.options.flatMap((option) => option.memory ?? []);
    case "agenda":
      return [...card.due, ...card.overdue, ...card.undated];
    case "total":
      return [...card.entries, ...card.unread];
    case "memories":
      return card.memories;
    default:
      return [];
  }
}

const quotes = (line: string, memory: Memory) =>
  [memory.text, memory.shown].some((text) => text && line.includes(text.replace(/\s+/g, " ").slice(0, 12)));

/** Its words, and then its number and day in brackets. */
const isOnlyAQuote = (line: string, { shown }: Memory) =>
  line.replace(/ ?[(（]#\d+[^()（）]*[)）]$/, "") === shown && line.length < 120;

function isDrawn(line: string, card: Card) {
  const ids = [...line.matchAll(/#(\d+)/g)].map(([, id]) => Number(id));
  const isAnEntry = /^\s*(-|\[?#|\d+[.)] )/.test(line);
  const isOf = (memories: Memory[]) =>
    ids.length > 0 && ids.every((id) => memories.some((each) => each.id === id));
  switch (card.type) {
    case "saved":
      return (
        (isOf([card.memory]) && quotes(line, card.memory)) ||
        card.memory.attachments.some(({ name }) => line.endsWith(name) && !line.includes("“"))
      );
    case "change":
      return (isOf(card.after) && /^[^#]{0,24}#\d+ /.test(line)) || /^说?“(undo|撤销)”/.test(line);
    case "weather":
      return (
        line === card.credit ||
        (line.includes(card.place.label) && /[:：]$/.test(line)) ||
        card.days.some(({ date, conditions }) =>
          new RegExp(`^[^:：]*${date.slice(0, 4)}[^:：]*[:：] ?${conditions}`).test(line),
        )
      );
    case "list":
      return isAnEntry && card.items.some((item) => line.includes(item.text));
    case "person":
      return (
        line === card.heading ||
        card.details.some(
          ({ label, value }) =>
            line.includes(label) && line.includes(value) && line.length < label.length + value.length + 16,
        )
      );
    default:
      return rowsOf(card).some(
        (memory) => ids[0] === memory.id && (isAnEntry ? quotes(line, memory) : isOnlyAQuote(line, memory)),
      );
  }
}

/** The answer, less the lines that its cards draw better. A line that says more than they do stays. */
export function prose(answer: string, cards: Card[]) {
  const lines = answer.split("\n");
  const kept = lines.map((line) => !cards.some((card) => isDrawn(line, card)));
  // These cards have headings of their own, whereas "The closest I have is:" must be read.
  const isHeaded = cards.some((card) => card.type === "list" || card.type === "agenda");
  const isAHeading = (line: string, at: number) => isHeaded && /[:：]$/.test(line) && kept[at + 1] === false;
  return lines
    .filter((line, at) => kept[at] && !isAHeading(line, at))
    .join("\n")
    .trim();
}
