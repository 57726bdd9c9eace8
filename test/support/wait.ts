type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

const restMsMax = 1000;

/** Polls until `probe` gives something truthy, and gives that. */
export async function waitFor<T>(
  what: string | (() => string),
  probe: () => T | Promise<T>,
  timeoutMs = 45_000,
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeoutMs;
  for (let delayMs = 5; ; delayMs = Math.min(delayMs * 1.5, 200)) {
    const start = performance.now();
    const found = await probe();
    if (found) return found as Truthy<T>;
    if (performance.now() > deadline)
      throw new Error(`gave up waiting for ${typeof what === "string" ? what : what()}`);
    // A costly probe rests as long as it ran, which leaves the processor to what is being waited for.
    await Bun.sleep(Math.max(delayMs, Math.min(performance.now() - start, restMsMax)));
  }
}

/** "1", "2", … */
export function numbered(count: number, from = 1): string[] {
  return Array.from({ length: count }, (_, index) => String(from + index));
}
