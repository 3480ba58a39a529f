import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useGet } from "../../api/hooks";
import { Pending, Reply } from "../../cards/Reply";
import { IconButton } from "../../components/Icon";
import { Await, Empty, More, Page } from "../../components/Page";
import { current, loadTurns, open, progress, turns, turnsWanted } from "../../state/conversation";
import { unsaved } from "../../state/outbox";
import { link, route } from "../../state/router";
import { revision } from "../../state/session";
import { dayOf } from "../../text/days";
import { dayName, moment } from "../../text/format";
import { say } from "../../text/say";

export const Chat = () => (route.value.part === "past" ? <Past /> : <Thread />);

function Thread() {
  const messages = unsaved.value.filter((entry) => entry.effect.type === "message");
  useEffect(() => void loadTurns(), [current.value?.id, turnsWanted.value, revision.value]);
  useLayoutEffect(() => {
    document.querySelector(".exchange:last-child")?.scrollIntoView();
  }, [turns.value.at(-1)?.at, turns.value.at(-1)?.message, messages.length, progress.value]);
  const actions = (
    <>
      <IconButton name="clock" label={say("past")} onClick={() => location.assign(link("chat", "past"))} />
      <IconButton name="plus" label={say("new_conversation")} onClick={() => open(null)} />
    </>
  );
  const earlier = () => {
    turnsWanted.value *= 2;
  };
  return (
    <Page title={say("screen_chat")} actions={actions}>
      {turns.value.length >= turnsWanted.value && <More onClick={earlier} />}
      {!turns.value.length && !messages.length && (
        <Empty icon="chat" text={say("no_chat")} examples="try_asking" />
      )}
      <div class="thread" role="log">
        {turns.value.flatMap((turn, at) => {
          const isNewDay = dayOf(turn.at) !== dayOf(turns.value[at - 1]?.at ?? "");
          return [
            isNewDay && (
              <p key={dayOf(turn.at)} class="faint centre">
                {dayName(turn.at)}
              </p>
            ),
            // A turn has no id until it is loaded again, and must not be drawn anew then.
            <Reply key={`${at} ${turn.message}`} turn={turn} />,
          ];
        })}
        {messages.map((entry) => (
          <Pending key={entry.id} entry={entry} />
        ))}
      </div>
    </Page>
  );
}

function Past() {
  const [limit, setLimit] = useState(30);
  const found = useGet("/v1/conversations", { limit });
  return (
    <Page title={say("past")} back={link("chat")}>
      <Await of={found}>
        {(conversations) =>
          conversations.length ? (
            <>
              <ul class="panel rows">
                {conversations.map(({ id, title, last_at, turns: count }) => (
                  <li class="row" key={id}>
                    <a class="body" href={link("chat")} onClick={() => open(id)}>
                      <span class="text">{title}</span>
                      <span class="notes">
                        <span>{moment(last_at)}</span>
                        <span>{say("messages", { count })}</span>
                      </span>
                    </a>
                  </li>
                ))}
              </ul>
              {conversations.length >= limit && <More onClick={() => setLimit(limit + 50)} />}
            </>
          ) : (
            <Empty icon="chat" text={say("no_past")} />
          )
        }
      </Await>
    </Page>
  );
}
