import { call } from "../../api/client";
import { useAttempt } from "../../api/hooks";
import { Problem, Section } from "../../components/Page";
import { device, isApple, isInstalled, isUntrusted } from "../../state/session";
import { show } from "../../state/sheet";
import { sync } from "../../state/sync";
import { say } from "../../text/say";

async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") throw new Error(say("push_denied"));
  const { pushManager } = await navigator.serviceWorker.ready;
  const { key } = await call("get", "/v1/device/push");
  await (await pushManager.getSubscription())?.unsubscribe(); // It may be for another server's key.
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: key })
    .catch(() => {
      throw new Error(say("push_unavailable"));
    });
  const { endpoint, keys: { p256dh = "", auth = "" } = {} } = {
    ...subscription.toJSON(),
    endpoint: subscription.endpoint,
  };
  await call("put", "/v1/device/push", {}, { body: { endpoint, keys: { p256dh, auth } } });
  await sync();
}

const turnOff = () => call("delete", "/v1/device/push").then(sync);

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
