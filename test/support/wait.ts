type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/** Polls until `probe` gives something truthy, and gives that. */
export async function waitFor<T>(
  what: string | (() => string),
  probe: () => T | Promise<T>,
  timeoutMs = 45_000,
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeoutMs;
  for (let delayMs = 5; ; delayMs = Math.min(delayMs * 1.5, 200)) {
    const found = await probe();
    if (found) return found as Truthy<T>;
    if (performance.now() > deadline)
      throw new Error(`gave up waiting for ${typeof what === "string" ? what : what()}`);
    await Bun.sleep(delayMs);
  }
}

/** "1", "2", … */
export function numbered(count: number, from = 1): string[] {
  return Array.from({ length: count }, (_, index) => String(from + index));
}
