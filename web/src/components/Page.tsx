import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Loaded } from "../api/hooks";
import { offer } from "../state/draft";
import { link, route } from "../state/router";
import { say } from "../text/say";
import { Icon, type IconName } from "./Icon";

interface PageProps {
  title: string;
  above?: string;
  back?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, above, back, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · ${say("name")}`;
  }, [title]);
  return (
    <div class="page">
      <header>
        {back && (
          <a class="round" href={back} aria-label={say("back")}>
            <Icon name="back" />
          </a>
        )}
        <div class="grow">
          {above && <p class="faint">{above}</p>}
          <h1>{title}</h1>
        </div>
        {actions}
        {route.value.screen !== "settings" && (
          <a class="round narrow-only" href={link("settings")} aria-label={say("screen_settings")}>
            <Icon name="settings" />
          </a>
        )}
      </header>
      {children}
    </div>
  );
}

export function Section(props: {
  title: string;
  aside?: ComponentChildren;
  tone?: string;
  children: ComponentChildren;
}) {
  return (
    <section class={props.tone}>
      <div class="heading">
        <h2>{props.title}</h2>
        {props.aside}
      </div>
      {props.children}
    </section>
  );
}

/** `examples` names a catalogue entry with one on each line. A tap puts it in the box. */
export function Empty({ icon, text, examples }: { icon: IconName; text: string; examples?: string }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <p>{text}</p>
      {examples &&
        say(examples)
          .split("\n")
          .map((example) => (
            <button type="button" class="example" key={example} onClick={() => offer(example)}>
              {example}
            </button>
          ))}
    </div>
  );
}

export function Problem({ error }: { error?: Error }) {
  return error ? (
    <p class="problem" role="alert">
      {error.message}
    </p>
  ) : null;
}

/** What a request gave, or why it gave nothing. */
export function Await<T>({ of, children }: { of: Loaded<T>; children: (data: T) => ComponentChildren }) {
  if (of.error) return <Empty icon="alert" text={of.error.message} />;
  if (of.data === undefined) return <Loading />;
  return (
    <div class="stack" aria-busy={of.isStale}>
      {children(of.data)}
    </div>
  );
}

export const Loading = () => (
  <p class="loading" aria-busy="true">
    {say("loading")}
  </p>
);

export function More({ onClick }: { onClick: () => void }) {
  return (
    <button type="button" class="more" onClick={onClick}>
      {say("more")}
    </button>
  );
}
