import { signalSet, stringArray } from "./c-data.ts";
import { cString, errno, isMac, native, systemError } from "./libc.ts";
import { handlers, setHandler } from "./signal-actions.ts";

const execve = native("execve", ["buffer", "buffer", "buffer"]);
const sigprocmask = native("sigprocmask", ["i32", "buffer", "buffer"]);

const setMask = isMac ? 3 : 2;

/** The last of the standard signals. The runtimes ignore none above it. */
const signalNumberMax = 31;

/** Turns this process into that program, so that nothing of Belay stays behind. Returns only by throwing. */
export function replaceProcess(path: string, argv: string[], environment: Record<string, string>): never {
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  const lists = [stringArray(argv), stringArray(variables)] as const;
  // The runtimes ignore and block some signals, and a program would inherit that.
  for (let number = 1; number <= signalNumberMax; number++) setHandler(number, handlers.default);
  sigprocmask(setMask, signalSet([]), null);
  execve(cString(path), ...lists);
  throw systemError(`run ${path}`, errno());
}
