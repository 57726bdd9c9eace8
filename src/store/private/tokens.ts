export const tokensTables = ``;
