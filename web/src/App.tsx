import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Dock } from "./components/Dock";
import { Icon } from "./components/Icon";
import { Chat } from "./screens/chat/Chat";
import { Lists } from "./screens/lists/Lists";
import { Memories } from "./screens/memories/Memories";
import { Money } from "./screens/money/Money";
import { Pairing } from "./screens/pairing/Pairing";
import { People } from "./screens/people/People";
import { Settings } from "./screens/settings/Settings";
import { Today } from "./screens/today/Today";
import { Import } from "./sheets/Import";
import { Invite } from "./sheets/Invite";
import { MemorySheet } from "./sheets/MemorySheet";
import { Outbox } from "./sheets/Outbox";
import { Trust } from "./sheets/Trust";
import { latest } from "./state/conversation";
import { attach } from "./state/draft";
import { complain, notice } from "./state/notice";
import { isAttachable } from "./state/pictures";
import { link, redirect, route } from "./state/router";
import { device, isUntrusted } from "./state/session";
import { sheet, show } from "./state/sheet";
import { say } from "./text/say";

const SCREENS = {
  today: Today,
  chat: Chat,
  lists: Lists,
  money: Money,
  people: People,
  memories: Memories,
  settings: Settings,
};
type Name = keyof typeof SCREENS;

export function App() {
  const { code } = route.value;
  return code || !device.value ? <Pairing code={code} /> : <Shell />;
}

function Shell() {
  const { screen, part, memory } = route.value;
  const names: Name[] = device.value?.list ? ["lists", "settings"] : (Object.keys(SCREENS) as Name[]);
  const name = names.find((each) => each === screen) ?? names[0] ?? "today";
  const Screen = SCREENS[name];
  const isDropping = useDrop();

  useLayoutEffect(() => {
    if (name !== "chat" || part) document.querySelector("main")?.scrollTo(0, 0); // A thread opens at its end.
    if (name !== "chat") latest.value = null;
    if (memory) redirect(link(name));
  }, [name, part, memory]);
  useLayoutEffect(() => {
    if (notice.peek()?.undo) notice.value = null;
  }, [name]);
  useLayoutEffect(() => {
    if (memory) show({ type: "memory", id: memory });
  }, [memory]);

  return (
    <div class={`shell ${device.value?.list ? "guest" : ""}`}>
      <nav aria-label={say("screens")}>
        <p class="brand">
          <img src="/icon.svg" alt="" width="28" height="28" />
          {device.value?.profile === "default" ? say("name") : device.value?.profile}
        </p>
        {names.map((each) => (
          <a
            key={each}
            class={`to-${each}`}
            href={link(each)}
            aria-current={each === name ? "page" : undefined}
          >
            <Icon name={each} />
            {say(`screen_${each}`)}
          </a>
        ))}
      </nav>
      <main>
        {isUntrusted.value && (
          <button type="button" class="status" onClick={() => show({ type: "trust" })}>
            <Icon name="lock" />
            {say("trust_banner")}
          </button>
        )}
        <Screen />
      </main>
      <Dock />
      <Sheet />
      {isDropping && <p class="dropping">{say("drop_here")}</p>}
    </div>
  );
}

function Sheet() {
  const opened = sheet.value;
  switch (opened?.type) {
    case "memory":
      return <MemorySheet key={opened.id} {...opened} />;
    case "import":
      return <Import key={opened.file} file={opened.file} />;
    case "invite":
      return <Invite list={opened.list} />;
    case "outbox":
      return <Outbox />;
    case "trust":
      return <Trust />;
    default:
      return null;
  }
}

/** Whether a file is being held over the window. */
function useDrop() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files") || device.peek()?.list) return;
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && !!event.relatedTarget));
      const files = [...event.dataTransfer.files];
      if (event.type !== "drop" || !files[0]) return;
      if (files.every(isAttachable)) attach(files).catch(complain);
      else show({ type: "import", file: files[0] });
    };
    for (const name of ["dragover", "dragleave", "drop"] as const) addEventListener(name, follow, stop);
    return () => stop.abort();
  }, []);
  return isOver;
}
