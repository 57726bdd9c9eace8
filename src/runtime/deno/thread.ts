export const inThread = "WorkerGlobalScope" in globalThis;

// In a thread, Deno throws when this is read, and execa reads it as it loads.
if (inThread) Object.defineProperty(process, "channel", { value: undefined });

/** Runs `main.ts` again in a new thread. */
export function startThread(): Worker {
  return new Worker(new URL("../../main.ts", import.meta.url).href, { type: "module" });
}
