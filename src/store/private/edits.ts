/** Part of step 2, after the agents. */
export const editsTables = `
  -- See team/files/edits.ts.
  CREATE TABLE edits (
    worktree TEXT NOT NULL,
    path TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    root TEXT NOT NULL,
    since INTEGER NOT NULL,
    at INTEGER NOT NULL,
    call TEXT,
    stampBefore REAL NOT NULL,
    stamp REAL,
    head TEXT,
    warnings TEXT NOT NULL,
    PRIMARY KEY (worktree, path, name)
  ) WITHOUT ROWID;

  -- A name keeps its files through a restart, belay up or a new conversation, but not once its agent has gone.
  CREATE TRIGGER editor_replaced BEFORE INSERT ON agents WHEN EXISTS (
    SELECT 1 FROM agents a LEFT JOIN sessions s USING (run) WHERE a.name = new.name AND wanted NOT IN ('restarted', 'down', 'later')
      AND (process IS NOT new.process OR shared) AND (run IS NOT NULL OR a.state IN ('ended', 'dead'))
  ) BEGIN DELETE FROM edits WHERE name = new.name; END;
  CREATE TRIGGER editor_forgotten AFTER DELETE ON agents BEGIN DELETE FROM edits WHERE name = old.name; END;
`;
