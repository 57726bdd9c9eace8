export const watchersTables = ``;
