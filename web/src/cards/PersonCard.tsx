import type { Schemas } from "../api/types";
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
  return (
    <div class="panel padded stack tight">
      <div class="line">
        <Avatar name={card.name} />
        <strong class="grow">{card.heading}</strong>
        {!isOwnPage && (
          <a href={link("people", card.name)}>{say("memory_count", { count: card.memories.length })}</a>
        )}
      </div>
      {card.details.length > 0 && (
        <dl>
          {card.details.map((detail) => (
            <div key={detail.relation + detail.value}>
              <dt>{detail.label}</dt>
              <dd>
                <button type="button" class="body" onClick={() => show({ type: "memory", id: detail.id })}>
                  {detail.value}
                </button>
                {detail.relation === "phone" && (
                  <a href={`tel:${detail.value.replace(/[^\d+]/g, "")}`}>{say("call")}</a>
                )}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {isOwnPage && related.length > 0 && (
        <p class="line wrap">
          <span class="faint">{say("related")}</span>
          {related.map((person) => (
            <a key={person} href={link("people", person)}>
              {person}
            </a>
          ))}
        </p>
      )}
    </div>
  );
}
