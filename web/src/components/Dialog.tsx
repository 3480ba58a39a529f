import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { show } from "../state/sheet";
import { say } from "../text/say";
import { IconButton } from "./Icon";

export const close = () => show(null);

/** The browser's own modal, which traps the focus, gives it back, and closes on Escape or Android's Back. */
export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      aria-label={title}
      onClose={(event) => event.currentTarget.isConnected && close()}
      onMouseDown={(event) => event.target === event.currentTarget && close()}
    >
      <div class="stack">
        <div class="heading">
          <h2>{title}</h2>
          <IconButton name="close" label={say("close")} onClick={close} />
        </div>
        {children}
      </div>
    </dialog>
  );
}
