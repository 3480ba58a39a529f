import { Dialog } from "../components/Dialog";
import { isApple } from "../state/session";
import { say } from "../text/say";

export function TrustSteps() {
  return (
    <ol class="steps">
      <li>
        <a href="/authority.crt">{say("trust_download")}</a>
      </li>
      {say(isApple ? "trust_on_iphone" : "trust_on_android")
        .split("\n")
        .map((step) => (
          <li key={step}>{step}</li>
        ))}
      <li>{say("trust_reload")}</li>
    </ol>
  );
}

export function Trust() {
  return (
    <Dialog title={say("trust_title")}>
      <p>{say("trust_why")}</p>
      <TrustSteps />
      <p class="faint">{say("trust_check")}</p>
    </Dialog>
  );
}
