export const drainTables = ``;
