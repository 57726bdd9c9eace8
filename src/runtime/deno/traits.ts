/** Deno leaves the descriptors that it was given as they are. */
export const hidesDescriptors = false;

/** Resolves once the event loop has looked at its sockets, which Deno does only when it sleeps. */
export const nextTurn = (): Promise<unknown> => new Promise((resolve) => setTimeout(resolve, 1));

export const runtimeName = () => `Deno ${process.versions.deno}`;
