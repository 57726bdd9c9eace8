import { TimeoutError } from "../errors.ts";
import { parseHost, readCall } from "./call.ts";
import { runHook } from "./run.ts";

/** Bounds the wait for a hub that accepts a connection and then says nothing. It is under every host's own limit. */
const hookMsMax = 4000;

/** A host that waits for its last hook does so to let the last turn's telemetry out, which has a deadline of its own. */
const lastHookMsMax = 10_000;

async function bounded(work: Promise<void>, limitMs: number): Promise<void> {
  const { promise, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new TimeoutError("the hub did not answer in time")), limitMs);
  await Promise.race([work, promise]).finally(() => clearTimeout(timer));
}

/** Logs why a hook failed, and lets its host go on. */
export async function excuse(error: unknown, [host = "", event = ""]: (string | undefined)[]): Promise<void> {
  await (await import("./failure.ts")).recordFailure(error, host, event);
}

/** Never throws: to most hosts, a hook that fails is a reason to stop. */
export async function hook(words: string[]): Promise<void> {
  const [typed, event, id] = words;
  try {
    const host = parseHost(typed);
    if (event === "watch") return await (await import("./watch.ts")).watchSession(host, id);
    const call = readCall(host, event);
    if (call) await bounded(runHook(call), call.step === "end" ? lastHookMsMax : hookMsMax);
  } catch (error) {
    await excuse(error, words);
  }
}
