export const inThread = "WorkerGlobalScope" in globalThis;

/** Runs `main.ts` again in a new thread. */
export function startThread(): Worker {
  return new Worker(new URL("../../main.ts", import.meta.url).href, { type: "module" });
}
