export const setupTables = `
-- A file that setup has written. The texts are null for no file.
CREATE TABLE setup_files (
  path TEXT PRIMARY KEY,
  -- Null for a file that is Belay's alone.
  format TEXT,
  -- Its text with nothing of Belay's in it, and its text when setup last left it.
  original TEXT,
  written TEXT NOT NULL,
  -- JSON: the entries that setup added, each {path, item}.
  added TEXT NOT NULL
) STRICT;

-- Projects share a host's user-level files, which are restored when the last of them is removed.
CREATE TABLE setup_uses (
  project TEXT NOT NULL,
  host TEXT NOT NULL,
  path TEXT NOT NULL,
  PRIMARY KEY (project, host, path)
) STRICT;

-- Folders that setup made, and removes again once they are empty.
CREATE TABLE setup_folders (path TEXT PRIMARY KEY) STRICT;
`;
