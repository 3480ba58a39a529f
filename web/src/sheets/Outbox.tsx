import { close, Dialog } from "../components/Dialog";
import { LocalFiles } from "../components/Pictures";
import { offer } from "../state/draft";
import { drop, type Entry, unsaved, update } from "../state/outbox";
import { fault, isReachable } from "../state/session";
import { sync } from "../state/sync";
import { moment } from "../text/format";
import { say } from "../text/say";

async function reword(entry: Entry) {
  close();
  await offer(entry.label, entry.files);
  await drop(entry);
}

async function tryAgain() {
  for (const entry of unsaved.peek()) {
    if (entry.state === "refused") await update(entry, { state: "tried", error: undefined });
  }
  await sync();
}

export function Outbox() {
  return (
    <Dialog title={say("outbox")}>
      <p>
        {say(isReachable.value ? (unsaved.value.length ? "outbox_refused" : "outbox_empty") : "outbox_away")}
      </p>
      {!isReachable.value && fault.value && <p class="problem">{fault.value}</p>}
      <ul class="panel rows">
        {unsaved.value.map((entry) => (
          <li class="row" key={entry.id}>
            <div class="body">
              <span class="text">{entry.label}</span>
              <LocalFiles files={entry.files ?? []} />
              <span class="notes">{moment(entry.body.said_at)}</span>
              {entry.error && <span class="problem">{entry.error}</span>}
            </div>
            {entry.effect.type === "message" && entry.state !== "tried" && (
              <button type="button" class="quiet" onClick={() => reword(entry)}>
                {say("edit")}
              </button>
            )}
            <button type="button" class="quiet danger" onClick={() => drop(entry)}>
              {say("discard")}
            </button>
          </li>
        ))}
      </ul>
      <div class="buttons">
        <button type="button" onClick={tryAgain}>
          {say("try_again")}
        </button>
      </div>
    </Dialog>
  );
}
