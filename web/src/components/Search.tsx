import { useRef } from "preact/hooks";
import { Icon } from "./Icon";

const PAUSE = 250;

/** It reports once the typing pauses, and never the Latin letters of an unfinished Chinese word. */
export function Search({ label, onChange }: { label: string; onChange: (words: string) => void }) {
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  function typed(event: InputEvent | CompositionEvent) {
    const words = (event.currentTarget as HTMLInputElement).value.trim();
    clearTimeout(timer.current);
    if (!("isComposing" in event && event.isComposing))
      timer.current = setTimeout(() => onChange(words), PAUSE);
  }
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        onInput={typed}
        onCompositionEnd={typed}
      />
    </label>
  );
}
