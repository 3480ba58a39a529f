import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import { useAttempt } from "../api/hooks";
import type { Schemas } from "../api/types";
import { Dialog } from "../components/Dialog";
import { Problem } from "../components/Page";
import { revision } from "../state/session";
import { clockOf } from "../text/days";
import { say } from "../text/say";

export function Invite({ list }: { list?: string }) {
  const [made, setMade] = useState<Schemas["DrawnCode"]>();
  const { error, attempt } = useAttempt();
  useEffect(() => {
    void attempt(() => call("post", "/v1/devices", {}, { body: { list } }).then(setMade));
    return () => revision.value++; // There may be one more device to list.
  }, []);
  return (
    <Dialog title={list ? say("share_list", { name: list }) : say("add_device")}>
      <p>{say(list ? "invite_to_list" : "invite_to_all")}</p>
      <Problem error={error} />
      {made && (
        <div class="stack tight centre">
          <img class="qr" src={made.qr} alt={made.url} />
          <p class="code">{made.code}</p>
          <p class="faint">
            {say("invite_until", { address: new URL(made.url).origin, time: clockOf(made.expires_at) })}
          </p>
          {made.fingerprint && (
            <div class="aside">
              <p>{say("invite_warning")}</p>
              <code>{made.fingerprint}</code>
            </div>
          )}
        </div>
      )}
    </Dialog>
  );
}
