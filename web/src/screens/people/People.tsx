import { useState } from "preact/hooks";
import { useGet } from "../../api/hooks";
import { Avatar, PersonCard } from "../../cards/PersonCard";
import { MemoryRows } from "../../components/MemoryRow";
import { Await, Empty, More, Page, Section } from "../../components/Page";
import { Search } from "../../components/Search";
import { link, route } from "../../state/router";
import { say } from "../../text/say";

export const People = () =>
  route.value.part ? <Person key={route.value.part} name={route.value.part} /> : <Everybody />;

function Everybody() {
  const [words, setWords] = useState("");
  const [most, setMost] = useState(60);
  const found = useGet("/v1/people");
  return (
    <Page title={say("screen_people")}>
      <Await of={found}>
        {(all) => {
          if (!Array.isArray(all) || !all.length)
            return <Empty icon="people" text={say("no_people")} examples="try_people" />;
          const people = all.filter(({ name, aliases }) =>
            [name, ...aliases].join(" ").toLowerCase().includes(words.toLowerCase()),
          );
          return (
            <>
              <Search label={say("find_person")} onChange={setWords} />
              {!people.length && <Empty icon="search" text={say("nothing_found")} />}
              <ul class="panel rows people">
                {people.slice(0, most).map(({ name, aliases, count }) => (
                  <li class="row" key={name}>
                    <Avatar name={name} />
                    <a class="body" href={link("people", name)}>
                      <span class="text">{name}</span>
                      <span class="notes">{[...aliases, say("memory_count", { count })].join(" · ")}</span>
                    </a>
                  </li>
                ))}
              </ul>
              {people.length > most && <More onClick={() => setMost(most + 200)} />}
            </>
          );
        }}
      </Await>
    </Page>
  );
}

function Person({ name }: { name: string }) {
  const [limit, setLimit] = useState(30);
  const found = useGet("/v1/people", { name, limit });
  return (
    <Page title={name} back={link("people")}>
      <Await of={found}>
        {(card) =>
          !Array.isArray(card) && (
            <>
              <PersonCard card={card} isOwnPage />
              <Section title={say("screen_memories")}>
                <MemoryRows memories={card.memories} />
                {card.memories.length >= limit && <More onClick={() => setLimit(limit + 100)} />}
              </Section>
            </>
          )
        }
      </Await>
    </Page>
  );
}
