import type { Schemas } from "../api/types";
import { Note } from "../components/MemoryRow";
import { link } from "../state/router";
import { show } from "../state/sheet";
import { say } from "../text/say";

/** The same name always has the same colour. */
export function Avatar({ name }: { name: string }) {
  const letters = [...name.replace(/^(my |我的?|小|老)(?=.)/i, "")];
  const hue = letters.reduce((sum, letter) => sum * 7 + (letter.codePointAt(0) ?? 0), 0) % 360;
  return (
    <span class="avatar" style={{ "--hue": String(hue) }} aria-hidden="true">
      {letters[0]?.toUpperCase()}
    </span>
  );
}

export function PersonCard({ card, isOwnPage }: { card: Schemas["PersonCard"]; isOwnPage?: boolean }) {
  const related = [...new Set(card.relations.map(({ person }) => person))].filter(
    (name) => !["me", "我"].includes(name),
  );
  // On its own page the name is the title already.
  const isHeaded = !isOwnPage || card.heading !== card.name;
  return (
    <div class="panel padded stack tight">
      {isHeaded && (
        <div class="line">
          <Avatar name={card.name} />
          <strong class="grow sentence">{card.heading}</strong>
          {!isOwnPage && <a href={link("people", card.name)}>{say("see_all")}</a>}
        </div>
      )}
      {card.details.length > 0 && (
        <dl>
          {[...Map.groupBy(card.details, ({ label }) => label)].map(([label, details]) => (
            <div key={label}>
              <dt>{label}</dt>
              {details.map(({ id, relation, value }) => (
                <dd key={value}>
                  <button type="button" class="body" onClick={() => show({ type: "memory", id })}>
                    {value}
                  </button>
                  {relation === "phone" && <a href={`tel:${value.replace(/[^\d+]/g, "")}`}>{say("call")}</a>}
                </dd>
              ))}
            </div>
          ))}
        </dl>
      )}
      {isOwnPage && related.length > 0 && (
        <div class="chips">
          {related.map((person) => (
            <a class="button" key={person} href={link("people", person)}>
              <Note icon="person" text={person} />
            </a>
          ))}
        </div>
      )}
    </div>
  );
}
