export const panesTables = ``;
