import { useEffect, useMemo } from "preact/hooks";
import { address } from "../api/client";
import type { Memory } from "../api/types";
import { say } from "../text/say";
import { Icon, IconButton } from "./Icon";

type Attachment = Memory["attachments"][number];

const placeOf = (memory: Memory, { id }: Attachment, side?: number) =>
  address("/v1/memories/{id}/attachments/{name}", { id: memory.id, name: id, side });

function Thumbnail({ name, source }: { name: string; source: string | false }) {
  return source ? (
    <img class="thumbnail" src={source} alt={name} loading="lazy" />
  ) : (
    <span class="thumbnail" role="img" aria-label={name} title={name}>
      <Icon name="file" />
    </span>
  );
}

/** A memory's photos and papers, small. */
export function Thumbnails({ memory }: { memory: Memory }) {
  return (
    <span class="pictures">
      {memory.attachments.slice(0, 4).map((each) => (
        <Thumbnail
          key={each.id}
          name={each.name}
          source={each.type.startsWith("image/") && placeOf(memory, each, 320)}
        />
      ))}
    </span>
  );
}

/** Each at full width, with the text that was read from it. */
export function Attachments({
  memory,
  onRemove,
}: {
  memory: Memory;
  onRemove: (id: Attachment["id"]) => void;
}) {
  return memory.attachments.map((each) => (
    <figure key={each.id}>
      {each.type.startsWith("image/") && <img src={placeOf(memory, each)} alt={each.name} />}
      <div class="line">
        <a class="grow" href={placeOf(memory, each)} download={each.name}>
          {each.name}
        </a>
        <IconButton
          name="close"
          label={say("remove_file", { name: each.name })}
          onClick={() => onRemove(each.id)}
        />
      </div>
      {each.text && (
        <details>
          <summary>{say("read_text")}</summary>
          <p class="words faint">{each.text}</p>
        </details>
      )}
    </figure>
  ));
}

/** Files that are still on this device. */
export function LocalFiles({ files, onRemove }: { files: File[]; onRemove?: (file: File) => void }) {
  const key = files.map((file) => file.name + file.size).join();
  const sources = useMemo(() => files.map((file) => URL.createObjectURL(file)), [key]);
  useEffect(() => () => sources.map(URL.revokeObjectURL), [sources]);
  return (
    <div class="pictures">
      {files.map((file, at) => (
        <span key={sources[at]}>
          <Thumbnail name={file.name} source={/jpeg|png|webp/.test(file.type) && (sources[at] ?? false)} />
          {onRemove && (
            <IconButton
              name="close"
              label={say("remove_file", { name: file.name })}
              onClick={() => onRemove(file)}
            />
          )}
        </span>
      ))}
    </div>
  );
}
