/** Opens the system's picker, which on a phone also offers the camera. */
export function chooseFiles(accept: string, take: (files: File[]) => void) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept, multiple: !!accept });
  input.onchange = () => take([...(input.files ?? [])]);
  input.click();
}
