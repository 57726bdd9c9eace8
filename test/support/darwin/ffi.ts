/**
 * A model of macOS on arm64, in place of `#runtime/ffi`, which all of Belay's calls to the system go through. It gives
 * what xnu's source says that it would, from real pipes and processes. What a runtime does by itself is still Linux's.
 */
import type { NativeFunction, NativeType, WaitingFunction } from "../../../src/runtime/contract.ts";
import { fileCalls } from "./files.ts";
import { last, real } from "./host.ts";
import { queueCalls, queues, waitingKevent } from "./kqueue.ts";
import { processCalls } from "./processes.ts";

/** How many fixed arguments each variadic function has. It looks for the rest on the stack, where no binding puts them. */
const variadic: Record<string, number> = { open: 2, fcntl: 2, ioctl: 2, syscall: 1 };

/** The same on both systems, but for the numbers of errors. */
const alike =
  /^(read|write|close|dup2|shutdown|flock|futimes|isatty|usleep|memset|realpath|getsid|getpgid|getdtablesize|waitpid|execve|_exit|posix_spawn\w*)$/;

/** SIGSTOP, SIGTSTP, SIGCONT, SIGCHLD, SIGUSR1 and SIGUSR2. */
const signals: Record<number, number> = { 17: 19, 18: 20, 19: 18, 20: 17, 30: 10, 31: 12 };
const signal = (number: number) => signals[number] ?? number;

/** Calls of which one argument has another number on Linux: its index, and that number. */
const renumbered: Record<string, [number, (value: number) => number]> = {
  sigaction: [0, signal],
  signal: [0, signal],
  raise: [0, signal],
  sigprocmask: [0, (how) => how - 1],
  inet_ntop: [0, (family) => (family === 30 ? 10 : family)],
  clock_gettime: [0, (clock) => (clock === 8 ? 1 : -1)],
  posix_spawnattr_setflags: [1, (flags) => (flags & 0xc) | (flags & 0x400 ? 0x80 : 0)],
};

const calls = { ...fileCalls, ...processCalls, ...queueCalls } as unknown as Record<string, NativeFunction>;

/** A child has no copy of a kernel queue, and a spawn fails if it cannot close what it was told to. */
function spawning(name: string, call: NativeFunction): NativeFunction {
  if (name !== "posix_spawn_file_actions_addclose") return call;
  return (actions, fd) => {
    if (queues.has(fd as number)) throw new Error("this spawn would fail with EBADF");
    return call(actions as Uint8Array, fd as number);
  };
}

export function bindFunction(library: string, name: string, args: NativeType[], returns: NativeType): NativeFunction {
  if (library !== "libSystem.B.dylib") throw new Error(`there is no ${library}`);
  if (args.length > (variadic[name] ?? args.length)) throw new Error(`${name} would read rubbish from the stack`);
  const modelled = calls[name];
  if (modelled) return modelled;
  const call = real(name, args, returns);
  const [index, translate] = renumbered[name] ?? [];
  if (translate)
    return (...values) => call(...values.with(index as number, translate(values[index as number] as number)));
  if (!alike.test(name)) throw new Error(`the model has no ${name}`);
  return spawning(name, call);
}

export function bindInteger(_library: string, name: string): () => number {
  if (name !== "__error") throw new Error(`there is no ${name}`);
  return () => last.errno;
}

export function bindWaiting(_library: string, name: string): WaitingFunction {
  if (name !== "kevent") throw new Error(`the model has no ${name}`);
  return waitingKevent();
}
