/** Timers fire at once when given more than a signed 32-bit count of milliseconds. */
const timerMsMax = 2 ** 31 - 1;

/** Calls `action` after `delayMs`, however long that is. Gives a way to cancel. */
export function after(delayMs: number, action: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const arm = (left: number) => {
    timer = left > timerMsMax ? setTimeout(arm, timerMsMax, left - timerMsMax) : setTimeout(action, left);
  };
  arm(delayMs);
  return () => clearTimeout(timer);
}

/** Resolves after `delayMs`, or as soon as `signal` aborts. */
export function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finish = () => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const cancel = after(delayMs, finish);
    signal?.addEventListener("abort", finish);
  });
}
