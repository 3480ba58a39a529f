/** One memory: what to do about it, its parts to correct, and its history. */

import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAttempt, useGet } from "../api/hooks";
import type { Memory } from "../api/types";
import { close, Dialog } from "../components/Dialog";
import { Form, Input, submitted } from "../components/fields";
import { chooseFiles } from "../components/files";
import { Icon, IconButton } from "../components/Icon";
import { Note, partsOf } from "../components/MemoryRow";
import { Loading, Problem } from "../components/Page";
import { Attachments } from "../components/Pictures";
import { addFiles, finish, forget, move, restore, rewritten, snooze } from "../state/actions";
import { open } from "../state/conversation";
import { kept, today } from "../state/kept";
import { notify } from "../state/notice";
import { ATTACHABLE } from "../state/pictures";
import { revision } from "../state/session";
import type { Opened } from "../state/sheet";
import { sync } from "../state/sync";
import { addDays, clockOf, dayOf } from "../text/days";
import { moment } from "../text/format";
import { say } from "../text/say";
import { MemoryForm } from "./MemoryForm";

export function MemorySheet({ id, memory: given, field, isOccurrence }: Extract<Opened, { type: "memory" }>) {
  const stored = useGet("/v1/memories/{id}", { id });
  const [editing, setEditing] = useState(field);
  const memory = stored.data ?? given;
  // Of something that repeats, the record has the first day, and only the agenda the one to act on.
  const next = kept.value?.agenda?.due.find((each) => each.id === id);
  const occurrence = memory?.repeats ? (isOccurrence ? given : next) : memory;
  return (
    <Dialog
      title={say(!memory ? "screen_memories" : memory.kind === "fact" ? "a_memory" : `kind_${memory.kind}`)}
    >
      {!memory && (stored.error ? <Problem error={stored.error} /> : <Loading />)}
      {memory && editing && (
        <MemoryForm
          key={JSON.stringify([memory.text, memory.when, memory.amounts])}
          memory={memory}
          field={editing}
        />
      )}
      {memory && !editing && (
        <>
          <p class={`words lead ${memory.status}`}>{memory.text}</p>
          <div class="chips">
            {partsOf(occurrence ?? memory).map((part) => (
              <button type="button" key={part.field + part.text} onClick={() => setEditing(part.field)}>
                <Note {...part} />
              </button>
            ))}
          </div>
          <Actions memory={occurrence ?? memory} hasDay={!!occurrence} onEdit={() => setEditing("text")} />
          {memory.attachments.length > 0 && <Papers memory={memory} />}
          <History memory={memory} />
        </>
      )}
    </Dialog>
  );
}

async function erase({ id }: Memory) {
  const purged = await call(
    "post",
    "/v1/memories/{id}/purge",
    { id },
    { signal: AbortSignal.timeout(600_000) },
  );
  rewritten.value = new Map();
  open(null);
  revision.value++;
  void sync();
  notify(purged.others.length || purged.uncleaned.length ? say("erased_but") : say("erased"));
}

function Actions({ memory, hasDay, onEdit }: { memory: Memory; hasDay: boolean; onEdit: () => void }) {
  const { isBusy, error, attempt } = useAttempt();
  const [isMoving, setMoving] = useState(false);
  const run = (act: () => Promise<unknown>) => attempt(() => act().then(close));
  const button = (key: string, act: () => Promise<unknown>, look?: string) => (
    <button type="button" class={look} disabled={isBusy} onClick={() => run(act)}>
      {say(key)}
    </button>
  );
  const isActive = memory.status === "active";
  const isPlan =
    isActive &&
    hasDay &&
    (memory.kind === "todo" || (!!memory.when && (!!memory.repeats || dayOf(memory.when) >= today())));
  const [day, time] = [dayOf(memory.when ?? today()), clockOf(memory.when ?? "")];
  const at = (toDay: string, toTime = time) => (toTime ? `${toDay}T${toTime}` : toDay);
  const moveTo = (event: SubmitEvent) => {
    const typed = submitted(event);
    return run(() => move(memory, at(typed.day ?? day, typed.time)));
  };
  return (
    <>
      {isPlan && (
        <div class="buttons spread">
          {button("done", () => finish(memory), "primary")}
          {day <= today() && memory.kind === "todo" && button("in_an_hour", () => snooze(memory, 60))}
          {day <= today() && button("day_tomorrow", () => move(memory, at(addDays(today(), 1))))}
          <button type="button" aria-expanded={isMoving} onClick={() => setMoving(!isMoving)}>
            <Icon name="date" />
            {say("move")}
          </button>
        </div>
      )}
      {isMoving && (
        <Form class="pairs" onSubmit={moveTo}>
          <Input label={say("date")} name="day" type="date" first={day} required />
          <Input label={say("time")} name="time" type="time" first={time} />
          <button type="submit" class="primary" disabled={isBusy}>
            {say(memory.repeats ? "move_once" : "move_it")}
          </button>
        </Form>
      )}
      <Problem error={error} />
      <div class="buttons">
        {!isActive && button("restore", () => restore(memory), "primary")}
        {memory.kind !== "note" && (
          <button type="button" onClick={onEdit}>
            {say("edit")}
          </button>
        )}
        {memory.kind !== "note" && (
          <IconButton
            name="camera"
            label={say("add_photo")}
            onClick={() => chooseFiles(ATTACHABLE, (files) => attempt(() => addFiles(memory, files)))}
          />
        )}
        <span class="grow" />
        {memory.status !== "forgotten" &&
          memory.kind !== "note" &&
          button("forget", () => forget(memory), "quiet danger")}
        {memory.status === "forgotten" && (
          <button
            type="button"
            class="quiet danger"
            disabled={isBusy}
            onClick={() => confirm(say("erase_sure")) && run(() => erase(memory))}
          >
            {say("erase")}
          </button>
        )}
      </div>
    </>
  );
}

function Papers({ memory }: { memory: Memory }) {
  const { id } = memory;
  const proposal = useGet("/v1/memories/{id}/proposal", { id }).data;
  const { isBusy, error, attempt } = useAttempt();
  const change = (work: Promise<unknown>) => attempt(() => work.then(() => revision.value++).then(sync));
  const remove = (name: string | number) =>
    change(call("delete", "/v1/memories/{id}/attachments/{name}", { id, name }));
  return (
    <>
      {proposal && (
        <div class="panel padded line">
          <p class="grow">{proposal.question}</p>
          <button
            type="button"
            class="primary"
            disabled={isBusy}
            onClick={() => change(call("post", "/v1/memories/{id}/proposal", { id }))}
          >
            {say("accept")}
          </button>
        </div>
      )}
      <Problem error={error} />
      <Attachments memory={memory} onRemove={remove} />
    </>
  );
}

function History({ memory }: { memory: Memory }) {
  const versions = useGet("/v1/memories/{id}/history", { id: memory.id }).data ?? [];
  const facts = [`#${memory.id}`, say("said_on", { when: moment(memory.said_at) }), memory.source];
  return (
    <div class="stack tight">
      <p class="faint">{facts.filter(Boolean).join(" · ")}</p>
      {versions.length > 1 && (
        <details>
          <summary>{say("versions", { count: versions.length })}</summary>
          <ol class="steps">
            {versions.map((version) => (
              <li key={JSON.stringify(version)}>
                <span class="text">{version.text}</span>
                <span class="notes">
                  {version.status !== "active" && (
                    <span class="badge">{say(`status_${version.status}`)}</span>
                  )}
                  {partsOf(version).map((part) => (
                    <Note key={part.field + part.text} {...part} />
                  ))}
                </span>
              </li>
            ))}
          </ol>
        </details>
      )}
    </div>
  );
}
