import { cString, errno, isMac, native, systemError } from "./libc.ts";

const strdup = native("strdup", ["buffer"], "isize");
const execve = native("execve", ["buffer", "buffer", "buffer"]);
const signal = native("signal", ["i32", "isize"], "isize");
const sigprocmask = native("sigprocmask", ["i32", "buffer", "buffer"]);

const setMask = isMac ? 3 : 2;
const signalNumberMax = 31;

function pointerList(words: string[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from([...words.map((word) => BigInt(strdup(cString(word)))), 0n]).buffer);
}

/** Turns this process into that program, so that nothing of Belay stays behind. Returns only by throwing. */
export function replaceProcess(path: string, argv: string[], environment: Record<string, string>): never {
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  const lists = [pointerList(argv), pointerList(variables)] as const;
  // The runtimes ignore and block some signals, and a program would inherit that.
  for (let number = 1; number <= signalNumberMax; number++) signal(number, 0);
  sigprocmask(setMask, new Uint8Array(128), null);
  execve(cString(path), ...lists);
  throw systemError(`run ${path}`, errno());
}
