import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { say } from "../text/say";

/** Enter also confirms a Chinese candidate. Safari ends the composition first, and tells only by 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** The form's fields by name, trimmed. A box that is not ticked is absent. */
export const valuesOf = (form: HTMLFormElement): Record<string, string> =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

export function submitted(event: SubmitEvent) {
  event.preventDefault();
  return valuesOf(event.currentTarget as HTMLFormElement);
}

export function Form(props: {
  class?: string;
  onSubmit: (event: SubmitEvent) => void;
  children: ComponentChildren;
}) {
  return (
    <form
      autocomplete="off"
      onKeyDown={(event) =>
        event.keyCode === 229 && event.key === "Enter" && !event.isComposing && event.preventDefault()
      }
      {...props}
    />
  );
}

interface InputProps {
  label: string;
  name: string;
  first?: string | number | null;
  type?: "text" | "date" | "time" | "number" | "password" | "url";
  placeholder?: string;
  choices?: string[];
  required?: boolean;
}

export function Input({ label, first, choices, type = "text", ...rest }: InputProps) {
  const id = useId();
  const more = { type, ...(type === "number" && { step: "any" }), ...(choices && { list: id }) } as object;
  return (
    <label class="field">
      <span>{label}</span>
      <input defaultValue={String(first ?? "")} {...more} {...rest} />
      {choices && (
        <datalist id={id}>
          {choices.map((choice) => (
            <option key={choice} value={choice} />
          ))}
        </datalist>
      )}
    </label>
  );
}

interface SelectProps {
  label: string;
  name: string;
  first: string;
  options: [value: string, label: string][];
  onChange?: (value: string) => void;
}

export function Select({ label, name, first, options, onChange }: SelectProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} onChange={(event) => onChange?.(event.currentTarget.value)}>
        {options.map(([value, words]) => (
          <option key={value} value={value} selected={value === first}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

interface ChoiceProps<T> {
  label: string;
  /** Each option's words are the catalogue's `prefix_option`. */
  prefix: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, prefix, options, value, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button type="button" key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {say(`${prefix}_${option}`)}
        </button>
      ))}
    </fieldset>
  );
}
