export const ATTACHABLE = "image/*,application/pdf";
export const isAttachable = (file: File) =>
  /^image\/|^application\/pdf$/.test(file.type) || /\.hei[cf]$/i.test(file.name);

const MOST_PIXELS = 5e6;
const SHORTEST_SIDE = 1000; // Or a long screenshot could not be read.

/** Small enough for the outbox and a slow line. What the browser cannot draw is left to the server. */
export async function shrunk(file: File) {
  // A copy, since the original may be gone by the time that it is sent.
  const whole = async () => new File([await file.arrayBuffer()], file.name, { type: file.type });
  const picture = await createImageBitmap(file).catch(() => null);
  if (!picture) return whole();
  const { width, height } = picture;
  const scale = Math.max(Math.sqrt(MOST_PIXELS / (width * height)), SHORTEST_SIDE / Math.min(width, height));
  if (scale >= 1) return whole();
  const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
  const context = canvas.getContext("2d");
  if (!context) return whole();
  context.fillStyle = "white"; // JPEG has no transparency.
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.88 });
  return new File([blob], file.name.replace(/(\.\w+)?$/, ".jpg"), { type: blob.type });
}

export function formOf(files: File[], fields: Record<string, unknown> = {}) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  for (const [name, value] of Object.entries(fields)) if (value) form.set(name, String(value));
  return form;
}
