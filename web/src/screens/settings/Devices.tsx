import { call } from "../../api/client";
import { useAttempt, useGet } from "../../api/hooks";
import { Problem, Section } from "../../components/Page";
import { draft, setFiles } from "../../state/draft";
import { drop, unsaved } from "../../state/outbox";
import { device, revision } from "../../state/session";
import { show } from "../../state/sheet";
import { becomeDevice } from "../../state/sync";
import { moment } from "../../text/format";
import { say } from "../../text/say";

export function Devices() {
  const found = useGet("/v1/devices");
  const { error, attempt } = useAttempt();
  const revoke = (id: number, name: string) =>
    confirm(say("revoke_sure", { name })) &&
    attempt(() => call("delete", "/v1/devices/{id}", { id }).then(() => revision.value++));
  const add = (
    <button type="button" class="quiet" onClick={() => show({ type: "invite" })}>
      {say("add_device")}
    </button>
  );
  return (
    <Section title={say("devices")} aside={add}>
      <ul class="panel rows">
        {found.data?.map(({ id, name, list, last_seen }) => (
          <li class="row" key={id}>
            <div class="body">
              <span class="text">{name}</span>
              <span class="notes">
                <span>
                  {id === device.value?.id
                    ? say("this_device")
                    : say("last_seen", { when: moment(last_seen) })}
                </span>
                {list && <span>{say("only_list", { name: list })}</span>}
              </span>
            </div>
            {id !== device.value?.id && (
              <button type="button" class="quiet danger" onClick={() => revoke(id, name)}>
                {say("revoke")}
              </button>
            )}
          </li>
        ))}
      </ul>
      <Problem error={found.error ?? error} />
    </Section>
  );
}

export function SignOut() {
  const { error, attempt } = useAttempt();
  async function signOut() {
    const left = unsaved.peek();
    if (!confirm(left.length ? say("sign_out_losing", { count: left.length }) : say("sign_out_sure"))) return;
    await call("delete", "/v1/device");
    await Promise.all(left.map(drop));
    draft.value = "";
    await setFiles([]);
    await becomeDevice(null);
  }
  return (
    <div class="centre">
      <button type="button" class="quiet danger" onClick={() => attempt(signOut)}>
        {say("sign_out")}
      </button>
      <Problem error={error} />
    </div>
  );
}
