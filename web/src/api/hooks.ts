import { useEffect, useState } from "preact/hooks";
import { revision } from "../state/session";
import { address, jsonOf, type Path, type Reply, respond, type Values } from "./client";

export interface Loaded<T> {
  data?: T;
  error?: Error;
  /** `data` answers an earlier request, and stays so that the screen does not flash. */
  isStale: boolean;
}

/** So that a screen is full at once when it is opened again. Any change empties it. */
const seen = new Map<string, unknown>();
revision.subscribe(() => seen.clear());

/** Loads now, and again after each change. With null for `values`, it loads nothing. */
export function useGet<P extends Path<"get">>(path: P, values: Values | null = {}): Loaded<Reply<"get", P>> {
  const url = values && address(path, values);
  const [state, setState] = useState<{ url?: string; data?: Reply<"get", P>; error?: Error }>({});
  useEffect(() => {
    if (!url) return;
    let isWanted = true;
    respond("get", url)
      .then(jsonOf)
      .then(
        (data) => {
          if (!isWanted) return;
          seen.set(url, data);
          setState({ url, data });
        },
        (error) => isWanted && setState({ url, error }),
      );
    return () => {
      isWanted = false;
    };
  }, [url, revision.value]);
  if (url && state.url !== url && seen.has(url))
    return { data: seen.get(url) as Reply<"get", P>, isStale: false };
  return url ? { data: state.data, error: state.error, isStale: state.url !== url } : { isStale: false };
}

/** For a button that needs the server now: whether it is at work, and what went wrong. */
export function useAttempt() {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  async function attempt(work: () => Promise<unknown>) {
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    }
  }
  return { ...state, attempt };
}
