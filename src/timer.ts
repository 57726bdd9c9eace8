/** Timers fire at once when given more than a signed 32-bit count of milliseconds. */
const timerMsMax = 2 ** 31 - 1;

/** Calls `action` after `delayMs` of real time, however long that is. Gives a way to cancel. See also `time.ts`. */
export function startTimer(delayMs: number, action: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const arm = (left: number) => {
    timer = left > timerMsMax ? setTimeout(arm, timerMsMax, left - timerMsMax) : setTimeout(action, left);
  };
  // The runtimes warn of a time in the past, on a stderr that may be full, and would wait there for ever.
  arm(Math.max(0, delayMs));
  return () => clearTimeout(timer);
}
