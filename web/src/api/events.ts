import { Refused, respond, type Sending, Unreachable, unreachable } from "./client";
import type { Answer } from "./types";

/** The server speaks every five seconds while it works, so a longer silence is a hang. */
const SILENCE = 20_000;

export type Listener = (event: string, data: { text?: string; tool?: string }) => void;

/** Sends a message, and follows the steps to its answer. */
export async function followAnswer(url: string, sending: Sending, listen: Listener): Promise<Answer> {
  const stop = new AbortController();
  let timer = setTimeout(() => stop.abort(), SILENCE);
  try {
    const headers = { ...sending.headers, Accept: "text/event-stream" };
    const response = await respond("post", url, { ...sending, headers, signal: stop.signal });
    const reader = (response.body ?? unreachable()).pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ; ) {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), SILENCE);
      const { value } = await reader.read().catch(unreachable);
      if (value === undefined) throw new Unreachable();
      const events = (unread + value).split("\n\n");
      unread = events.pop() ?? "";
      for (const event of events) {
        const [, name, json] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
        if (!name || !json) continue;
        const data = JSON.parse(json);
        if (name === "answer") return data;
        if (name === "error") {
          const { type, code, message } = data.error;
          // The stream's own status was 200. A locked store may pass, and a bug will not.
          throw new Refused(type === "server_error" && code !== "cli.unexpected" ? 503 : 400, code, message);
        }
        listen(name, data);
      }
    }
  } finally {
    clearTimeout(timer);
  }
}
