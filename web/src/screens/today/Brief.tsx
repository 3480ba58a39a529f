import { useGet } from "../../api/hooks";
import { Section } from "../../components/Page";
import { show } from "../../state/sheet";
import { say } from "../../text/say";

/** The parts of the brief that the agenda does not show: what is near, the weather, an earlier year. */
export function Brief() {
  const brief = useGet("/v1/brief");
  const drawn = ["", say("screen_today"), say("overdue")];
  const sections = brief.data?.sections.filter(({ heading }) => !drawn.includes(heading)) ?? [];
  return (
    <div class="stack brief">
      {sections.map(({ heading, lines }) => (
        <Section key={heading} title={heading}>
          <div class="panel padded stack tight">
            {lines.map((line) => (
              <Line key={line} line={line} />
            ))}
          </div>
        </Section>
      ))}
      {brief.data?.warnings.map((warning) => (
        <p class="warning" key={warning}>
          {warning}
        </p>
      ))}
    </div>
  );
}

function Line({ line }: { line: string }) {
  const [, when, id, text] = /^(?:- )?(.*?)\s*#(\d+) (.*)$/s.exec(line) ?? [];
  if (!id) return <p class={line.includes("Open-Meteo") ? "faint" : undefined}>{line}</p>;
  return (
    <button type="button" class="body" onClick={() => show({ type: "memory", id: Number(id) })}>
      <span class="text">{text}</span>
      <span class="notes">{when}</span>
    </button>
  );
}
