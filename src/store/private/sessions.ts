export const sessionsTables = `
  -- One run of a conversation: a resume adds a row. Times are epoch milliseconds. See sessions/session.ts.
  CREATE TABLE sessions (
    run INTEGER PRIMARY KEY AUTOINCREMENT,
    host TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    room TEXT NOT NULL,
    owner TEXT,
    shared INTEGER NOT NULL,
    headless INTEGER NOT NULL,
    project TEXT NOT NULL,
    cwd TEXT NOT NULL,
    tmuxSocket TEXT,
    pane TEXT,
    transcript TEXT,
    scanned INTEGER NOT NULL,
    state TEXT NOT NULL,
    startedAt INTEGER NOT NULL,
    eventAt INTEGER NOT NULL,
    turnAt INTEGER,
    tools INTEGER NOT NULL,
    prolonged INTEGER NOT NULL,
    task TEXT,
    mode TEXT NOT NULL,
    unchecked INTEGER NOT NULL,
    unattended INTEGER NOT NULL,
    joined INTEGER NOT NULL,
    greeted INTEGER NOT NULL,
    watchFailedAt INTEGER
  );
  CREATE INDEX sessions_id ON sessions (host, id);
  CREATE INDEX sessions_name ON sessions (name);

  -- The folder that each made-up name stands for, so that another folder of that name gets another.
  CREATE TABLE folder_names (name TEXT PRIMARY KEY COLLATE NOCASE, folder TEXT NOT NULL) WITHOUT ROWID;
`;
