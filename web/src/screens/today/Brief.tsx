import { useGet } from "../../api/hooks";
import { WeatherCredit } from "../../cards/WeatherCard";
import { show } from "../../state/sheet";
import { say } from "../../text/say";

/** The parts of the brief that the agenda does not show: what is near, the weather, an earlier year. */
export function Brief() {
  const brief = useGet("/v1/brief");
  const drawn = [say("screen_today"), say("overdue")];
  // A first part with no heading says that nothing is due, and a later one warns of the backup.
  const sections =
    brief.data?.sections.filter(({ heading }, at) => (heading ? !drawn.includes(heading) : at > 0)) ?? [];
  return (
    <div class="stack tight brief">
      {sections.map(({ heading, lines }) =>
        heading ? (
          <section key={heading} class="panel padded">
            <h2>{heading}</h2>
            {lines.map((line) => (
              <Line key={line} line={line} />
            ))}
          </section>
        ) : (
          <p class="warning" key={heading}>
            {lines.join(" ")}
          </p>
        ),
      )}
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
  if (!id) return line.includes("Open-Meteo") ? <WeatherCredit /> : <p class="sentence">{line}</p>;
  return (
    <button type="button" class="body" onClick={() => show({ type: "memory", id: Number(id) })}>
      <span class="text">{text}</span>
      <span class="notes">{when}</span>
    </button>
  );
}
