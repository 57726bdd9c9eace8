/** Keeps the page current: listens for changes, refreshes, and finds the hub again when it is lost. */
import { messageOf, request, statusOf } from "./api.js";

/** The hub sends a heartbeat every 10 s. A stream that misses two is dead, though it may never close. */
const silenceMs = 25_000;

/** A hidden tab only keeps its title current, and holds none of the six connections that a browser allows a server. */
const hiddenLookMs = 10_000;

const retryMs = { first: 250, longest: 4_000 };

/** However busy the team, the page leaves the hub alone for this many times as long as a refresh took. */
const restFactor = 3;
const restMsMax = 2_000;

/** @param {number} delayMs */
const sleep = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));

export class Live {
  #due = false;
  #hurried = false;
  #refreshing = false;
  #endRest = () => {};
  #interrupt = new AbortController();
  #stopped = false;

  /**
   * @param {() => Promise<void>} refresh
   * @param {(trouble: string | undefined) => void} report Told what is wrong, or that all is well again.
   * @param {() => void} signedOut
   */
  constructor(refresh, report, signedOut) {
    this.refresh = refresh;
    this.report = report;
    this.signedOut = signedOut;
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.#stopped) return;
    const status = statusOf(error);
    if (status !== 401)
      return this.report(status === 0 ? "Disconnected from the hub" : `The hub says: ${messageOf(error)}`);
    this.#stopped = true;
    this.#interrupt.abort();
    this.signedOut();
  }

  /** Refreshes soon. Calls that come meanwhile are answered by one more refresh. */
  async poke() {
    this.#due = true;
    if (this.#refreshing) return;
    this.#refreshing = true;
    while (this.#due && !this.#stopped) {
      this.#due = false;
      this.#hurried = false;
      const start = performance.now();
      await this.refresh().then(
        () => this.report(undefined),
        (error) => this.#fail(error),
      );
      if (this.#hurried) continue;
      await new Promise((resolve) => {
        this.#endRest = () => resolve(undefined);
        setTimeout(resolve, Math.min((performance.now() - start) * restFactor, restMsMax));
      });
    }
    this.#refreshing = false;
  }

  /** As `poke`, for something that the reader is waiting on. */
  hurry() {
    this.#hurried = true;
    this.#endRest();
    this.poke();
  }

  /**
   * Whatever comes is a reason to look, heartbeats too, which keep the ages current.
   * @param {AbortSignal} interrupted
   * @param {() => void} heard
   */
  async #listen(interrupted, heard) {
    const silent = new AbortController();
    let timer = setTimeout(() => silent.abort(), silenceMs);
    try {
      const reader = (
        await request("v1/changes", { signal: AbortSignal.any([interrupted, silent.signal]) })
      ).body?.getReader();
      while (reader && !(await reader.read()).done) {
        clearTimeout(timer);
        timer = setTimeout(() => silent.abort(), silenceMs);
        heard();
        this.poke();
      }
    } finally {
      clearTimeout(timer);
    }
  }

  async run() {
    document.addEventListener("visibilitychange", () => this.#interrupt.abort());
    addEventListener("online", () => this.#interrupt.abort());
    let delayMs = retryMs.first;
    while (!this.#stopped) {
      this.#interrupt = new AbortController();
      const { signal } = this.#interrupt;
      const interrupted = new Promise((resolve) => signal.addEventListener("abort", resolve));
      if (document.hidden) {
        this.poke();
        await Promise.race([sleep(hiddenLookMs), interrupted]);
        continue;
      }
      const error = await this.#listen(signal, () => {
        delayMs = retryMs.first;
      }).catch((thrown) => thrown);
      if (signal.aborted) continue;
      this.#fail(error);
      await Promise.race([sleep(delayMs), interrupted]);
      delayMs = Math.min(delayMs * 2, retryMs.longest);
    }
  }
}
