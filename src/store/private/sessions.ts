export const sessionsTables = ``;
