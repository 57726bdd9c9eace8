/** Step 2: how far each conversation's tokens have been counted. A row can be lost, and is then counted again. */
export const talliesTables = `
  -- See transcript/tokens.ts. id is the session's, and tally is JSON.
  CREATE TABLE tallies (host TEXT, id TEXT, tally TEXT NOT NULL, PRIMARY KEY (host, id)) WITHOUT ROWID;
  CREATE TRIGGER session_forgotten AFTER DELETE ON sessions BEGIN
    DELETE FROM tallies WHERE host = old.host AND id = old.id;
  END;
`;
