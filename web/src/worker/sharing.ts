import { type Draft, write } from "../state/storage";

/** What another app shares goes into the box and is not sent, since any web page can post here. */
export async function takeShared(request: Request) {
  const form = await request.formData();
  const parts = ["title", "text", "url"].map((name) => String(form.get(name) ?? "").trim());
  const fresh = parts.filter(
    (part, at) => !parts.some((other, to) => to !== at && holds(other, part, to < at)),
  );
  const files = form.getAll("files").filter((file): file is File => file instanceof File && file.size > 0);
  await write<Draft>("kept", { text: fresh.filter(Boolean).join("\n"), files }, "shared");
  return Response.redirect("/", 303);
}

/** Apps often put the title and the address in the text as well. */
const holds = (whole: string, part: string, isEarlier: boolean) =>
  whole.includes(part) && (whole !== part || isEarlier);
