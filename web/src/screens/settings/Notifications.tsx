import { call } from "../../api/client";
import { useAttempt } from "../../api/hooks";
import { Problem, Section } from "../../components/Page";
import { turnOff, turnOn } from "../../state/push";
import { device, isApple, isInstalled, isUntrusted } from "../../state/session";
import { show } from "../../state/sheet";
import { say } from "../../text/say";

function obstacle() {
  if (isUntrusted.value) return say("push_untrusted");
  if (isApple && !isInstalled) return say("push_install");
  return "PushManager" in window && "serviceWorker" in navigator ? "" : say("push_unavailable");
}

export function Notifications() {
  const { isBusy, error, attempt } = useAttempt();
  const isOn = device.value?.notified;
  const button = (key: string, act: () => Promise<unknown>, isPrimary = false) => (
    <button
      type="button"
      class={isPrimary ? "primary" : undefined}
      disabled={isBusy}
      onClick={() => attempt(act)}
    >
      {say(key)}
    </button>
  );
  return (
    <Section title={say("notifications")}>
      <div class="panel padded stack tight">
        <p>{isOn ? say("push_on") : obstacle() || say("push_off")}</p>
        <Problem error={error} />
        <div class="buttons">
          {isOn && button("push_try", () => call("post", "/v1/device/push/test"))}
          {isOn && button("turn_off", turnOff)}
          {!isOn && !obstacle() && button("turn_on", turnOn, true)}
          {isUntrusted.value && button("trust_how", async () => show({ type: "trust" }))}
        </div>
      </div>
    </Section>
  );
}
