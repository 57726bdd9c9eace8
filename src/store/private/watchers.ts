/** A row for each run of a watcher: open while it runs, and then an entry of the exit log. */
export const watchersTables = `
CREATE TABLE watchers (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  process TEXT NOT NULL,
  owner TEXT,
  name TEXT,
  host TEXT,
  session TEXT,
  instance TEXT,
  project TEXT,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  cause TEXT,
  reason TEXT
) STRICT;
`;
