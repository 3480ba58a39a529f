import { useLayoutEffect, useRef } from "preact/hooks";
import { tell } from "../state/actions";
import { latest } from "../state/conversation";
import { attach, draft, draftFiles, offer, setFiles } from "../state/draft";
import { complain } from "../state/notice";
import { ATTACHABLE, isAttachable } from "../state/pictures";
import { say } from "../text/say";
import { isComposing } from "./fields";
import { chooseFiles } from "./files";
import { Icon, IconButton } from "./Icon";
import { LocalFiles } from "./Pictures";

/** The one box, on every screen. */
export function Box() {
  const field = useRef<HTMLTextAreaElement>(null);

  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "auto";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [draft.value]);

  function send(event: Event) {
    event.preventDefault();
    const [text, files] = [draft.peek().trim(), draftFiles.peek()];
    if (!text && !files.length) return;
    draft.value = "";
    setFiles([]).catch(complain);
    latest.value = null;
    tell(text, files).catch((error) => {
      void offer(text, files); // The device could not keep it.
      complain(error);
    });
  }

  function paste(event: ClipboardEvent) {
    const files = [...(event.clipboardData?.files ?? [])].filter(isAttachable);
    // Text copied from a document comes with a picture of itself.
    if (!files.length || event.clipboardData?.types.includes("text/rtf")) return;
    event.preventDefault();
    attach(files).catch(complain);
  }

  const files = draftFiles.value;
  return (
    <form class="box" onSubmit={send}>
      <LocalFiles files={files} onRemove={(file) => setFiles(files.filter((each) => each !== file))} />
      <textarea
        id="box"
        ref={field}
        rows={1}
        aria-label={say("box")}
        placeholder={say("box")}
        enterkeyhint="send"
        value={draft.value}
        onInput={(event) => {
          draft.value = event.currentTarget.value;
        }}
        onPaste={paste}
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !isComposing(event) && send(event)}
      />
      <IconButton
        name="camera"
        label={say("add_photo")}
        onClick={() => chooseFiles(ATTACHABLE, (chosen) => attach(chosen).catch(complain))}
      />
      <button
        type="submit"
        class="round primary"
        aria-label={say("send")}
        disabled={!draft.value.trim() && !files.length}
        // The box keeps the focus, and a phone its keyboard.
        onMouseDown={(event) => event.preventDefault()}
      >
        <Icon name="send" />
      </button>
    </form>
  );
}
