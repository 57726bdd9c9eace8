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

export function ago(at: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - at) / 1000));
  if (seconds < 120) return `${seconds}s ago`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}m ago` : `${Math.round(seconds / 3600)}h ago`;
}
