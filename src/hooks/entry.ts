import { neverWaitForReaders } from "../runtime/print.ts";
import { readFromHost } from "./stdio.ts";

/** Logs why a hook failed, and lets its host go on. */
export async function excuse(error: unknown, [host = "", event = ""]: string[]): Promise<void> {
  neverWaitForReaders();
  await (await import("./failure.ts")).recordFailure(error, host, event);
}

/** Never throws: to most hosts, a hook that fails is a reason to stop. */
export async function hook(words: string[]): Promise<void> {
  const [host = "", event = "", more] = words;
  neverWaitForReaders();
  try {
    if (event === "watch") return await (await import("./watch.ts")).watchSession(host, more);
    await (await import("./dispatch.ts")).runHook(host, event, readFromHost(), { mayWait: more === "wait" });
  } catch (error) {
    await excuse(error, words);
  }
}
