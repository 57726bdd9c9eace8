/**
 * What the first task adds to a mail store. It is no step of the store's format, so that an older Belay, which would
 * refuse a newer format, goes on sending and marking mail beside it.
 */

const now = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)";

const markDelivered = `UPDATE tasks SET delivered_at = max(${now}, changed_at)
  WHERE mail = (SELECT id FROM messages WHERE seq = NEW.seq) AND NOT closed AND delivered_at IS NULL
  AND owner = (SELECT name FROM names WHERE id = NEW.member)`;

/** A released step never changes: add a step. The count of steps applied is in `task_format`. */
export const taskMigrations = [
  `
  CREATE TABLE task_format (format INTEGER NOT NULL);
  INSERT INTO task_format VALUES (0);

  -- All that happened to each task, as JSON. An event's mail, if it has any, has the event's id.
  -- "place" is its order in a linked team's stream, and "here" says that this machine made it.
  CREATE TABLE task_events (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT,
    place INTEGER,
    here INTEGER NOT NULL,
    event TEXT NOT NULL
  );
  CREATE INDEX task_events_task ON task_events (task);
  CREATE INDEX task_events_key ON task_events (key) WHERE key IS NOT NULL;

  -- What the events come to, for finding tasks. "mail" is the message that last handed one over.
  CREATE TABLE tasks (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    asker TEXT NOT NULL COLLATE NOCASE,
    target TEXT NOT NULL COLLATE NOCASE,
    owner TEXT COLLATE NOCASE,
    state TEXT NOT NULL,
    closed INTEGER NOT NULL,
    after TEXT NOT NULL,
    mail TEXT,
    due INTEGER,
    changed_at INTEGER NOT NULL,
    delivered_at INTEGER
  );
  CREATE INDEX tasks_unclosed ON tasks (n) WHERE NOT closed;
  CREATE INDEX tasks_due ON tasks (due) WHERE due IS NOT NULL AND NOT closed;
  CREATE INDEX tasks_mail ON tasks (mail) WHERE NOT closed;

  -- When each agent was last told of a room's open tasks, and whether it has taken one since.
  CREATE TABLE task_offers (
    room TEXT NOT NULL COLLATE NOCASE,
    name TEXT NOT NULL COLLATE NOCASE,
    n INTEGER NOT NULL,
    at INTEGER NOT NULL,
    took INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (room, name)
  ) WITHOUT ROWID;

  -- Triggers, so that a mark counts whichever release of Belay makes it.
  CREATE TRIGGER task_marked AFTER UPDATE OF state ON receipts WHEN NEW.state BEGIN ${markDelivered}; END;
  CREATE TRIGGER task_came_marked AFTER INSERT ON receipts WHEN NEW.state BEGIN ${markDelivered}; END;
  `,
];
