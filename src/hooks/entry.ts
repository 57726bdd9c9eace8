import { isTerminal, readStdin } from "../runtime/stdio.ts";
import { quickHook } from "./quick.ts";

/** An input holds a tool's whole result, or a whole conversation. */
const inputBytesMax = 64 * 1024 * 1024;

function readJson(): unknown {
  const bytes = isTerminal(0) ? new Uint8Array() : readStdin(inputBytesMax);
  if (!bytes) throw new Error("the hook's input is over 64 MiB");
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(bytes).trim() || "{}");
    if (json && typeof json === "object") return json;
  } catch {
    // The parser's own words would copy a prompt into the log.
  }
  throw new Error("the hook's input is not a JSON object");
}

/** Logs why a hook failed, and lets its host go on. */
export async function excuse(error: unknown, [host = "", event = ""]: string[]): Promise<void> {
  await (await import("./failure.ts")).recordFailure(error, host, event);
}

/** Never throws: to most hosts, a hook that fails is a reason to stop. */
export async function hook(words: string[]): Promise<void> {
  const [host = "", event = "", id] = words;
  try {
    if (event === "watch") return await (await import("./watch.ts")).watchSession(host, id);
    const json = readJson();
    if (!quickHook(host, event, json)) await (await import("./run.ts")).runHook(host, event, json);
  } catch (error) {
    await excuse(error, words);
  }
}
