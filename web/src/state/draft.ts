/** What is in the box. It outlasts the tab, since a phone closes apps without asking. */

import { signal } from "@preact/signals";
import { shrunk } from "./pictures";
import { remembered } from "./remembered";
import { type Draft, read, remove, write } from "./storage";

export const draft = remembered("draft", "");
export const draftFiles = signal<File[]>([]);

export function setFiles(files: File[]) {
  draftFiles.value = files;
  return write("kept", files, "files");
}

/** Adds to what is there, so that nothing typed is lost. */
export function offer(text: string, files: File[] = []) {
  draft.value = [draft.peek().trim(), text].filter(Boolean).join("\n");
  document.getElementById("box")?.focus();
  return setFiles([...draftFiles.peek(), ...files]);
}

export const attach = async (files: File[]) => offer("", await Promise.all(files.map(shrunk)));

/** Also takes in what another app has shared. */
export async function loadDraft() {
  draftFiles.value = (await read<File[]>("kept", "files")) ?? [];
  const shared = await read<Draft>("kept", "shared");
  if (!shared) return;
  await offer(shared.text, await Promise.all(shared.files.map(shrunk)));
  await remove("kept", "shared");
}
