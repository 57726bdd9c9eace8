/** Deno does no work on a timer of its own, so there is nothing to prepare. */
export function prepareToIdle(): void {}

export function prepareToServe(): void {}
