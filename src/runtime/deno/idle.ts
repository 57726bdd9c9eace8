/** Deno does no work on a timer of its own, so there is nothing to prepare. */
export function prepareToIdle(_work?: { bursts: boolean }): void {}

export function prepareToServe(): void {}
