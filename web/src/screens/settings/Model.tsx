import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useAttempt, useGet } from "../../api/hooks";
import type { Schemas } from "../../api/types";
import { Form, Input, Select, submitted } from "../../components/fields";
import { Problem, Section } from "../../components/Page";
import { device, revision } from "../../state/session";
import { say } from "../../text/say";

const PATIENCE = 200_000;

export function Model() {
  const { data, error } = useGet("/v1/settings/model");
  const model = data?.model;
  return (
    <Section title={say("model")}>
      <div class="panel padded stack tight">
        {data && (
          <p>
            {model
              ? say(model.is_local ? "model_local" : "model_remote", { name: model.name, host: model.host })
              : say("model_none")}
          </p>
        )}
        <Problem error={error} />
        {data && !device.value?.is_owner && <p class="faint">{say("model_elsewhere")}</p>}
        {data && device.value?.is_owner && (
          <details key={model?.name}>
            <summary>{say("model_connect")}</summary>
            <Connect providers={data.providers} />
          </details>
        )}
      </div>
    </Section>
  );
}

function Connect({ providers }: { providers: Schemas["KnownProvider"][] }) {
  const [provider, setProvider] = useState(providers[0]);
  const { isBusy, error, attempt } = useAttempt();
  if (!provider) return null;
  const connect = (event: SubmitEvent) => {
    const body = { ...submitted(event), provider: provider.name };
    return attempt(() =>
      call("put", "/v1/settings/model", {}, { body, signal: AbortSignal.timeout(PATIENCE) }).then(
        () => revision.value++,
      ),
    );
  };
  return (
    <Form class="stack tight" onSubmit={connect}>
      <Select
        label={say("provider")}
        name="provider"
        first={provider.name}
        options={providers.map(({ name, title, base_url }) => [name, base_url ? title : say("other_server")])}
        onChange={(name) => setProvider(providers.find((each) => each.name === name))}
      />
      <div class="stack tight" key={provider.name}>
        <Input label={say("model_name")} name="model" first={provider.model} required />
        <Input label={say("model_address")} name="base_url" type="url" first={provider.base_url} required />
        <Input label={say("model_key")} name="key" type="password" />
      </div>
      <p class="faint">{say("model_warning")}</p>
      <Problem error={error} />
      <div class="buttons">
        <button type="submit" class="primary" disabled={isBusy}>
          {say(isBusy ? "working" : "model_try")}
        </button>
      </div>
    </Form>
  );
}
