export const setupTables = ``;
