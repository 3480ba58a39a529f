import { show } from "../state/sheet";

/** A reply's text. `#12` opens that memory and a model's `**bold**` is bold; nothing else is read as markup. */
export function Words({ text, cited }: { text: string; cited: number[] }) {
  const pieces = text.split(/(\[#\d+\]|#\d+|\*\*[^*\n]+\*\*)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece.startsWith("**")) return <strong key={piece}>{piece.slice(2, -2)}</strong>;
    const id = Number(piece.replace(/\D/g, ""));
    if (!cited.includes(id)) return piece;
    return (
      <button type="button" class="cite" key={piece} onClick={() => show({ type: "memory", id })}>
        #{id}
      </button>
    );
  });
  return <p class="words">{pieces}</p>;
}
