/** Tokens that were made before stay members'. */
export const addOperators = "ALTER TABLE tokens ADD COLUMN operator INTEGER NOT NULL DEFAULT 0";
