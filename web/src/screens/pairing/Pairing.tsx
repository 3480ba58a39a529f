import { useEffect } from "preact/hooks";
import { call } from "../../api/client";
import { useAttempt } from "../../api/hooks";
import { Form, Input, submitted } from "../../components/fields";
import { Problem } from "../../components/Page";
import { TrustSteps } from "../../sheets/Trust";
import { strandedCount } from "../../state/outbox";
import { link, redirect } from "../../state/router";
import { device, deviceName, isApple, isInstalled, isUntrusted } from "../../state/session";
import { becomeDevice, sync } from "../../state/sync";
import { say } from "../../text/say";

async function pair(code: string, name: string) {
  try {
    await becomeDevice(await call("post", "/v1/pair", { profile: null }, { body: { code, name } }));
  } catch (error) {
    if (!device.peek()) throw error; // Otherwise the address was merely opened twice.
  }
  redirect(link("today"));
  await sync();
}

export function Pairing({ code }: { code: string | null }) {
  const { isBusy, error, attempt } = useAttempt();
  // On an iPhone the home-screen app has storage of its own, and Safari would use up its code.
  const isKeptForTheApp = !!code && isApple && !isInstalled;
  useEffect(() => {
    if (code && !isKeptForTheApp) void attempt(() => pair(code, deviceName()));
  }, [code]);
  const send = (event: SubmitEvent) => {
    const typed = submitted(event);
    return attempt(() => pair(typed.code ?? "", typed.name ?? ""));
  };
  return (
    <main class="pairing stack">
      <img src="/icon.svg" alt="" width="64" height="64" />
      <h1>{say("pair_title")}</h1>
      {isKeptForTheApp ? (
        <>
          {isUntrusted.value && <TrustSteps />}
          <p>{say("pair_on_iphone")}</p>
          <p class="code">{code}</p>
          <button type="button" class="quiet" onClick={() => attempt(() => pair(code, deviceName()))}>
            {say("pair_in_browser")}
          </button>
        </>
      ) : (
        <Form class="stack" onSubmit={send}>
          <p class="faint">{say("pair_how")}</p>
          <Input label={say("pair_code")} name="code" first={code} placeholder="XXXX-XXXX" required />
          <Input label={say("device_name")} name="name" first={deviceName()} />
          <button type="submit" class="primary" disabled={isBusy}>
            {say("pair")}
          </button>
        </Form>
      )}
      <Problem error={error} />
      {strandedCount.value > 0 && (
        <p class="warning">{say("pair_waiting", { count: strandedCount.value })}</p>
      )}
    </main>
  );
}
