import { useState } from "preact/hooks";
import { Form, submitted } from "../../components/fields";
import { Icon } from "../../components/Icon";
import { ListPanel } from "../../components/ListPanel";
import { Empty, Loading, Page } from "../../components/Page";
import { kept, lists } from "../../state/kept";
import { device, isReachable } from "../../state/session";
import { say } from "../../text/say";

export function Lists() {
  // A list stays open once it has been, so that it does not vanish with its last tick.
  const [opened] = useState(new Set<string>());
  const [, setCount] = useState(0);
  const only = device.value?.list;
  for (const [name, items] of lists.value) if (items.length || only) opened.add(name);
  const idle = [...lists.value.keys()].filter((name) => !opened.has(name));
  const open = (name: string) => setCount(opened.add(name).size);

  function begin(event: SubmitEvent) {
    const { name } = submitted(event);
    (event.currentTarget as HTMLFormElement).reset();
    if (!name) return;
    open([...lists.value.keys()].find((each) => each.toLowerCase() === name.toLowerCase()) ?? name);
  }

  return (
    <Page title={say("screen_lists")}>
      {!kept.value && isReachable.value && <Loading />}
      {kept.value && !opened.size && <Empty icon="lists" text={say("no_lists")} examples="try_lists" />}
      <div class="tiles">
        {[...opened].map((name) => (
          <ListPanel key={name} name={name} />
        ))}
      </div>
      {!only && (
        <div class="stack tight">
          <Form class="adder new" onSubmit={begin}>
            <Icon name="plus" />
            <input name="name" maxLength={200} aria-label={say("new_list")} placeholder={say("new_list")} />
          </Form>
          <div class="chips">
            {idle.map((name) => (
              <button type="button" key={name} onClick={() => open(name)}>
                {name}
              </button>
            ))}
          </div>
        </div>
      )}
    </Page>
  );
}
