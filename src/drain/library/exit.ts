import type { Deregister } from "./types.ts";

const signalNumbers = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;

const lastWords = new Set<() => void>();

function sayLastWords(): void {
  for (const action of lastWords) action();
}

/** Runs `action` when the process exits. All share one listener, which goes when the last of them does. */
export function atExit(action: () => void): Deregister {
  if (lastWords.size === 0) process.on("exit", sayLastWords);
  lastWords.add(action);
  return () => {
    if (lastWords.delete(action) && lastWords.size === 0) process.off("exit", sayLastWords);
  };
}

type Shutdown = (skip: AbortSignal) => Promise<unknown>;

const shutdowns = new Set<Shutdown>();
let stopListening: Deregister | undefined;

function listen(): Deregister {
  const skip = new AbortController();
  let ending = false;
  let exitCode: number | undefined;
  const end = async (code?: number) => {
    exitCode ??= code;
    if (ending) return;
    ending = true;
    await Promise.all([...shutdowns].map((shutdown) => shutdown(skip.signal)));
    // A handler that was given up may still hold the event loop open.
    process.exit(exitCode ?? process.exitCode);
  };
  const crash = (error: unknown) => {
    console.error(error);
    return end(1);
  };
  let signalled = false;
  const listeners = Object.entries<(error: unknown) => unknown>({
    beforeExit: () => end(),
    uncaughtException: crash,
    unhandledRejection: crash,
  });
  for (const [name, number] of Object.entries(signalNumbers)) {
    const onSignal = () => {
      // A closing terminal sends SIGHUP twice, and a supervisor may repeat SIGTERM: only Ctrl-C means impatience.
      if (signalled && name === "SIGINT") skip.abort();
      signalled = true;
      return end(128 + number);
    };
    listeners.push([name, onSignal]);
  }
  for (const [name, listener] of listeners) process.on(name, listener);
  return () => {
    for (const [name, listener] of listeners) process.off(name, listener);
  };
}

/** Runs `shutdown` before the process ends by returning, throwing or a signal. The exit waits for all of them. */
export function beforeEnd(shutdown: Shutdown): Deregister {
  stopListening ??= listen();
  shutdowns.add(shutdown);
  return () => {
    if (!shutdowns.delete(shutdown) || shutdowns.size > 0) return;
    stopListening?.();
    stopListening = undefined;
  };
}
