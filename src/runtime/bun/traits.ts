/** Bun marks the descriptors that it was given close-on-exec as it starts. */
export const hidesDescriptors = true;

/** Resolves once the event loop has looked at its sockets. */
export const nextTurn = (): Promise<unknown> => new Promise(setImmediate);

export const runtimeName = () => `Bun ${process.versions.bun}`;
