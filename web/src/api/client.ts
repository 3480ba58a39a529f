/** The one way to the server. */

import { device, language } from "../state/session";
import { say } from "../text/say";
import type { paths } from "./schema";

export type Values = Record<string, string | number | boolean | null | undefined>;
export type Method = "get" | "post" | "put" | "patch" | "delete";
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P] extends Record<M, object> ? P : never;
}[keyof paths];
type Operation<M extends Method, P extends keyof paths> = paths[P][M];
export type Reply<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: { 200: { content: { "application/json": infer T } } } }
    ? T
    : undefined;
export type Body<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { requestBody?: { content: { "application/json": infer T } } } ? T : FormData;

const PATIENCE = 30_000;

/** The server said no, in words for the user. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** No answer, or one from something in between, such as a proxy's 502 or a hotel's sign-in page. */
export class Unreachable extends Error {
  constructor() {
    super(say("unreachable"));
  }
}

/** Values fill the path's `{names}`, and the rest go in the query. */
export function address(path: string, values: Values = {}) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // Another tab may have paired this browser with another profile, which the server then refuses.
  const rest: Values = { lang: language.peek(), zone, profile: device.peek()?.profile, ...values };
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => {
    delete rest[name];
    return encodeURIComponent(String(values[name]));
  });
  const given = Object.entries(rest).filter(([, value]) => value !== undefined && value !== null);
  return `${filled}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export interface Sending {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export async function respond(method: Method, url: string, { body, headers, signal }: Sending = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url, {
    method: method.toUpperCase(),
    headers: { ...(isJson && { "Content-Type": "application/json" }), ...headers },
    body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
    signal: signal ?? AbortSignal.timeout(PATIENCE),
  }).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 413) throw new Refused(413, "too_large", say("too_large")); // A proxy may say it too.
  const error = (await jsonOf(response))?.error;
  throw error?.code ? new Refused(response.status, error.code, error.message) : new Unreachable();
}

export const jsonOf = (response: Response) =>
  response.status === 204 ? undefined : response.json().catch(unreachable);

export function unreachable(): never {
  throw new Unreachable();
}

export async function call<M extends Method, P extends Path<M>>(
  method: M,
  path: P,
  values?: Values,
  sending?: Sending & { body?: Body<M, P> },
): Promise<Reply<M, P>> {
  return jsonOf(await respond(method, address(path, values), sending));
}
