/**
 * What the first hold or release adds to a mail store. Like the tasks' tables, it is no step of the store's format. A
 * released step never changes: add a step. The count of steps applied is in `hold_format`.
 */
export const holdMigrations = [
  `
  CREATE TABLE hold_format (format INTEGER NOT NULL);
  INSERT INTO hold_format VALUES (0);

  -- See team/files/holds.ts.
  CREATE TABLE holds (
    path TEXT NOT NULL,
    worktree TEXT NOT NULL,
    member INTEGER NOT NULL,
    project TEXT NOT NULL,
    task TEXT,
    since INTEGER NOT NULL,
    PRIMARY KEY (path, worktree)
  ) STRICT, WITHOUT ROWID;

  -- An empty name stands for everyone.
  CREATE TABLE releases (
    name TEXT NOT NULL COLLATE NOCASE,
    worktree TEXT NOT NULL,
    path TEXT NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (name, worktree, path)
  ) STRICT;

  -- An agent has ended, or another has taken the name of one that died. A trigger, so that any release's report counts.
  CREATE TRIGGER holder_gone AFTER UPDATE OF state ON names
  WHEN NEW.state IS NOT OLD.state
    AND (NEW.state = 'ended' OR (OLD.state = 'dead' AND OLD.reason IS NOT 'it is being restarted'))
  BEGIN DELETE FROM holds WHERE member = NEW.id; END;
  `,
];
