export const tokensTables = `
  -- hash is the token's SHA-256. member is the name's row in the mail store, which a later name of the same spelling
  -- does not share. A sign-in link's token has the run of the server that printed it, and no member until it is used.
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    member INTEGER,
    run TEXT,
    made_at INTEGER NOT NULL
  ) WITHOUT ROWID;
`;
