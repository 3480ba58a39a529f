import { address, call } from "../../api/client";
import { useAttempt, useGet } from "../../api/hooks";
import { Choice } from "../../components/fields";
import { Page, Problem, Section } from "../../components/Page";
import { link } from "../../state/router";
import { chosenLanguage, device, isReachable, revision, theme } from "../../state/session";
import { moment } from "../../text/format";
import { say } from "../../text/say";
import { Devices, SignOut } from "./Devices";
import { Model } from "./Model";
import { Notifications } from "./Notifications";

export function Settings() {
  const isGuest = !!device.value?.list;
  return (
    <Page title={say("screen_settings")} back={isGuest ? link("lists") : undefined}>
      {!isGuest && !isReachable.value && <p class="panel padded faint">{say("settings_away")}</p>}
      {!isGuest && isReachable.value && (
        <>
          <Notifications />
          <Devices />
          <Model />
          <Backups />
        </>
      )}
      <Section title={say("looks")}>
        <div class="panel padded stack tight">
          <div class="line wrap">
            <span class="grow">{say("language")}</span>
            <Choice
              label={say("language")}
              prefix="language"
              options={["auto", "en", "zh"] as const}
              value={chosenLanguage.value}
              onChange={(value) => {
                chosenLanguage.value = value;
              }}
            />
          </div>
          <div class="line wrap">
            <span class="grow">{say("theme")}</span>
            <Choice
              label={say("theme")}
              prefix="theme"
              options={["auto", "light", "dark"] as const}
              value={theme.value}
              onChange={(value) => {
                theme.value = value;
              }}
            />
          </div>
        </div>
      </Section>
      {isReachable.value && <SignOut />}
    </Page>
  );
}

function Backups() {
  const { data, error } = useGet("/v1/backups");
  const making = useAttempt();
  const backUp = () => making.attempt(() => call("post", "/v1/backups").then(() => revision.value++));
  return (
    <Section title={say("backups")}>
      <div class="panel padded stack tight">
        {data && (
          <dl>
            <div>
              <dt>{say("backup_local")}</dt>
              <dd>{data.local_at ? moment(data.local_at) : say("none_yet")}</dd>
            </div>
            <div>
              <dt>{say("backup_copy")}</dt>
              <dd>
                {data.target
                  ? `${data.copy_at ? moment(data.copy_at) : say("none_yet")} · ${data.target}`
                  : say("not_set_up")}
              </dd>
            </div>
          </dl>
        )}
        {data && !data.target && (
          <p class="faint">
            {say("backup_how")} <code>assistant backup --to FOLDER --key FILE</code>
          </p>
        )}
        {(data?.failure || data?.is_overdue) && (
          <p class="warning">{data.failure ?? say("backup_overdue")}</p>
        )}
        <Problem error={error ?? making.error} />
        <div class="buttons">
          <button type="button" disabled={making.isBusy} onClick={backUp}>
            {say("back_up_now")}
          </button>
          <a class="button" href={address("/v1/export")} download="memories.jsonl">
            {say("export")}
          </a>
        </div>
      </div>
    </Section>
  );
}
