/** A `holder` is the process that is to deliver the row. Another takes over once it is gone. */
export const drainTables = `
CREATE TABLE drain_runs (
  wrapper TEXT PRIMARY KEY,
  command TEXT,
  cwd TEXT,
  tracing TEXT,
  reported INTEGER NOT NULL DEFAULT 0,
  disposed INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE drain_sessions (
  key TEXT PRIMARY KEY,
  wrapper TEXT,
  owner TEXT,
  host TEXT,
  session TEXT,
  cwd TEXT,
  phase TEXT NOT NULL,
  disposed INTEGER NOT NULL,
  turn TEXT,
  seen_at INTEGER NOT NULL
) STRICT;

CREATE TABLE drain_events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scope TEXT NOT NULL,
  type TEXT NOT NULL,
  event TEXT NOT NULL,
  holder TEXT NOT NULL
) STRICT;

CREATE TABLE drain_spool (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  signal TEXT NOT NULL,
  destination TEXT,
  holder TEXT,
  content_type TEXT,
  content_encoding TEXT,
  bytes INTEGER NOT NULL,
  body BLOB NOT NULL
) STRICT;
CREATE INDEX drain_spool_by_holder ON drain_spool (signal, holder, content_type, destination, bytes);

CREATE TABLE drain_problems (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  message TEXT NOT NULL
) STRICT;
`;
