import { useState } from "preact/hooks";
import { useGet } from "../../api/hooks";
import { ChangeCard } from "../../cards/writes";
import { Choice } from "../../components/fields";
import { IconButton } from "../../components/Icon";
import { MemoryRows } from "../../components/MemoryRow";
import { Await, Empty, More, Page } from "../../components/Page";
import { Search } from "../../components/Search";
import { ImportButton } from "../../sheets/Import";
import { link, route } from "../../state/router";
import { say } from "../../text/say";

const KINDS = ["all", "fact", "event", "todo", "note"] as const;
const PAGE = 30;
const MOST_FOUND = 1000;
/** A search ranks everything, so what scores under this share of the best is folded away. */
const CLOSE = 0.5;
const scoreOf = (memory?: object) => (memory && "score" in memory ? Math.max(Number(memory.score), 0) : 0);

export const Memories = () => (route.value.part === "changes" ? <Changes /> : <Browser />);

function Browser() {
  const [q, setWords] = useState("");
  const [kind, setKind] = useState<(typeof KINDS)[number]>("all");
  const [all, setAll] = useState(false);
  const [limit, setLimit] = useState(PAGE);
  const filters = { limit, all, kind: kind === "all" ? null : kind };
  const found = useGet(q ? "/v1/search" : "/v1/memories", q ? { q, ...filters } : filters);
  const actions = (
    <>
      <IconButton
        name="clock"
        label={say("changes")}
        onClick={() => location.assign(link("memories", "changes"))}
      />
      <ImportButton />
    </>
  );
  return (
    <Page title={say("screen_memories")} actions={actions}>
      <div class="stack tight">
        <Search label={say("search")} onChange={setWords} />
        <div class="line wrap filters">
          <Choice label={say("kind")} prefix="kind" options={KINDS} value={kind} onChange={setKind} />
          <label class="switch">
            <input type="checkbox" checked={all} onChange={() => setAll(!all)} />
            {say("with_closed")}
          </label>
        </div>
      </div>
      <Await of={found}>
        {(memories) => {
          if (!memories.length && (q || kind !== "all"))
            return <Empty icon="search" text={say("nothing_found")} />;
          if (!memories.length)
            return <Empty icon="memories" text={say("no_memories")} examples="try_facts" />;
          const close = memories.filter((memory) => scoreOf(memory) >= CLOSE * scoreOf(memories[0]));
          const more = memories.length >= limit && limit < MOST_FOUND && (
            <More onClick={() => setLimit(Math.min(2 * limit, MOST_FOUND))} />
          );
          const rest = memories.filter((memory) => !close.includes(memory));
          return (
            <>
              <MemoryRows memories={close} />
              {rest.length ? (
                <details key={q}>
                  <summary>{say("less_alike")}</summary>
                  <MemoryRows memories={rest} />
                  {more}
                </details>
              ) : (
                more
              )}
            </>
          );
        }}
      </Await>
    </Page>
  );
}

function Changes() {
  const [limit, setLimit] = useState(PAGE);
  const found = useGet("/v1/changes", { limit });
  return (
    <Page title={say("changes")} back={link("memories")}>
      <Await of={found}>
        {(changes) => (
          <div class="stack tight">
            {!changes.length && <Empty icon="undo" text={say("no_changes")} />}
            {changes.map((card) => (
              <ChangeCard key={card.id} card={card} isListed />
            ))}
            {changes.length >= limit && <More onClick={() => setLimit(2 * limit)} />}
          </div>
        )}
      </Await>
    </Page>
  );
}
