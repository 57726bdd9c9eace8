/** What this process does with a signal, beneath the runtime's own listeners. */
import { fixedBytes } from "./c-data.ts";
import { native } from "./libc.ts";

const sigaction = native("sigaction", ["i32", "buffer", "buffer"]);
const raise = native("raise", ["i32"]);

/** `SIG_DFL` and `SIG_IGN`. Any other handler is a function's address. */
export const handlers = { default: 0, ignore: 1 } as const;

export const setHandler = native("signal", ["i32", "isize"], "isize");

function actionOf(number: number): Uint8Array {
  const action = fixedBytes();
  sigaction(number, null, action);
  return action;
}

/** It is the first field of a `struct sigaction` on every system. */
export function handlerOf(number: number): number {
  return Number(new DataView(actionOf(number).buffer).getBigUint64(0, true));
}

/** Gives these signals one handler while `work` runs, which a child that it starts inherits. */
export function withHandler<Result>(numbers: number[], handler: number, work: () => Result): Result {
  const actions = numbers.map((number) => [number, actionOf(number)] as const);
  for (const number of numbers) setHandler(number, handler);
  try {
    return work();
  } finally {
    for (const [number, action] of actions) sigaction(number, action, null);
  }
}

/** Suffers a signal's default action. For one that stops, this returns once the process has been continued. */
export function suffer(number: number): void {
  withHandler([number], handlers.default, () => raise(number));
}
