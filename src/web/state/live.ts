/** Keeps the overview current: applies the hub's events, and finds the hub again when it is lost. */
import { batch, signal } from "@preact/signals";
import { createParser } from "eventsource-parser";
import { applyEvent } from "../../serve/page/changes.ts";
import type { Overview, PageEvent } from "../../serve/page/shapes.ts";
import { ApiError, api, messageOf, request, statusOf } from "./api.ts";
import { isNotifier } from "./notifications.ts";
import { now, overview, receiptsVersion } from "./overview.ts";
import { expire } from "./session.ts";

/** The hub sends a heartbeat every 10 s. A stream that misses two is dead, though it may never close. */
const silenceMs = 25_000;

/** A hidden tab only keeps its title current, and holds none of the six connections that a browser allows a server. */
const hiddenLookMs = 10_000;

const retryMs = { first: 250, longest: 4_000 };

/** What is wrong with the connection. */
export const trouble = signal<string>();

let aheadMs = 0;

function apply(events: PageEvent[]): void {
  batch(() => {
    for (const event of events) {
      if (event.type === "overview") aheadMs = Date.parse(event.overview.now) - Date.now();
      if (event.type === "overview" || event.type === "receipts") receiptsVersion.value++;
      overview.value = applyEvent(overview.value as Overview, event);
    }
    trouble.value = undefined;
  });
}

/** Ends only by throwing. */
async function listen(interrupted: AbortSignal): Promise<void> {
  const silent = new AbortController();
  let timer = setTimeout(() => silent.abort(), silenceMs);
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") throw new ApiError(JSON.parse(data).error, 500);
      apply(JSON.parse(data));
    },
  });
  try {
    const { body } = await request("page/events", { signal: AbortSignal.any([interrupted, silent.signal]) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader?.read(); read?.value !== undefined; read = await reader?.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => silent.abort(), silenceMs);
      parser.feed(read.value);
      now.value = Date.now() + aheadMs;
    }
    throw new ApiError("the stream has ended", 0);
  } finally {
    clearTimeout(timer);
  }
}

export async function stayCurrent(): Promise<void> {
  let interrupt = new AbortController();
  document.addEventListener("visibilitychange", () => interrupt.abort());
  addEventListener("online", () => interrupt.abort());
  for (let delayMs = retryMs.first; ; ) {
    interrupt = new AbortController();
    const { signal } = interrupt;
    try {
      if (!document.hidden || isNotifier()) await listen(signal);
      apply([{ type: "overview", overview: await api.overview() }]);
      delayMs = hiddenLookMs;
    } catch (error) {
      if (signal.aborted) continue;
      if (statusOf(error) === 401) return expire();
      delayMs = trouble.value ? Math.min(delayMs * 2, retryMs.longest) : retryMs.first;
      trouble.value = statusOf(error) === 0 ? "Disconnected from the hub" : `The hub says: ${messageOf(error)}`;
    }
    if (signal.aborted) continue;
    await new Promise((resolve) => {
      signal.addEventListener("abort", resolve);
      setTimeout(resolve, delayMs);
    });
  }
}
