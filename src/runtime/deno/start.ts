/** A Deno that has started can call into C. */
export function requireNativeCalls(_exitCode: number): void {}
