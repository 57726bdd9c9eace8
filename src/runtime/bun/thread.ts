import { isCompiled } from "./self.ts";

export const inThread = !Bun.isMainThread;

/** Runs `main.ts` again in a new thread. A second entry file would split the code that start-up loads in one piece. */
export function startThread(): Worker {
  return new Worker(isCompiled() ? Bun.main : `${import.meta.dir}/../../main.ts`);
}
