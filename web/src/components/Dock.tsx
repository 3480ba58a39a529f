/** What stands at the foot of every screen: the last reply, the state of the outbox, and the box. */

import { Pending, Reply } from "../cards/Reply";
import { latest } from "../state/conversation";
import { complain, notice } from "../state/notice";
import { unsaved, waiting } from "../state/outbox";
import { route } from "../state/router";
import { device, isReachable } from "../state/session";
import { show } from "../state/sheet";
import { say } from "../text/say";
import { Box } from "./Box";
import { Icon, IconButton } from "./Icon";

export function Dock() {
  return (
    <section class="dock" aria-label={say("name")}>
      <div aria-live="polite">
        {route.value.screen !== "chat" && <LastReply />}
        <Notice />
        <Status />
      </div>
      {!device.value?.list && <Box />}
    </section>
  );
}

function LastReply() {
  const turn = latest.value;
  const sending = isReachable.value && waiting.value.findLast((entry) => entry.effect.type === "message");
  if (!sending && !turn) return null;
  const dismiss = () => {
    latest.value = null;
  };
  return (
    <div class="last-reply">
      {sending ? <Pending entry={sending} /> : turn && <Reply turn={turn} isBrief />}
      {!sending && <IconButton name="close" label={say("close_reply")} onClick={dismiss} />}
    </div>
  );
}

function Notice() {
  if (!notice.value) return null;
  const { text, undo } = notice.value;
  const takeBack = () => {
    notice.value = null;
    undo?.().catch(complain);
  };
  return (
    <p class="notice">
      <span class="grow">{text}</span>
      {undo && (
        <button type="button" onClick={takeBack}>
          {say("undo")}
        </button>
      )}
    </p>
  );
}

/** Silent while all is well, and while something is merely on its way. */
function Status() {
  const failed = unsaved.value.filter((entry) => entry.error).length;
  const count = unsaved.value.length;
  if (isReachable.value && !failed) return null;
  const text = isReachable.value
    ? say("not_saved", { count: failed })
    : count
      ? say("away_with", { count })
      : say("away");
  return (
    <button type="button" class="status" onClick={() => show({ type: "outbox" })}>
      <Icon name={isReachable.value ? "alert" : "device"} />
      {text}
    </button>
  );
}
