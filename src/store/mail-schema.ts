/** A released step never changes: add a step, and raise the version in `mail.ts`. */
export const migrations = [
  `
  -- People, agents and rooms. A removed name keeps its row, so that history still says who wrote it.
  CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    human INTEGER NOT NULL DEFAULT 0,
    notify TEXT NOT NULL DEFAULT 'all',
    seen_at INTEGER,
    host TEXT,
    state TEXT,
    reason TEXT,
    state_at INTEGER,
    hops INTEGER NOT NULL DEFAULT 0,
    hops_at INTEGER NOT NULL DEFAULT 0,
    hops_spent INTEGER NOT NULL DEFAULT 0,
    freed_seq INTEGER NOT NULL DEFAULT 0,
    loop_told INTEGER NOT NULL DEFAULT 0
  );
  CREATE UNIQUE INDEX names_current ON names (name) WHERE NOT removed;

  CREATE TABLE memberships (
    room INTEGER NOT NULL,
    member INTEGER NOT NULL,
    notify TEXT,
    PRIMARY KEY (room, member)
  ) WITHOUT ROWID;

  -- Readers keep their place by seq, so one is never used twice. The body is last, to be skipped cheaply.
  CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    sender INTEGER NOT NULL,
    target INTEGER NOT NULL,
    reply_to TEXT,
    thread TEXT,
    key TEXT,
    hops INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX messages_target ON messages (target);
  CREATE INDEX messages_thread ON messages (thread) WHERE thread IS NOT NULL;
  CREATE UNIQUE INDEX messages_key ON messages (sender, key) WHERE key IS NOT NULL;

  -- state: 0 pending, 1 delivered, 2 seen. revived orders the receipts that were made pending again.
  CREATE TABLE receipts (
    seq INTEGER NOT NULL,
    member INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT 0,
    revived INTEGER,
    PRIMARY KEY (seq, member)
  ) WITHOUT ROWID;
  CREATE INDEX receipts_pending ON receipts (member, seq) WHERE state = 0;
  CREATE INDEX receipts_revived ON receipts (member, revived) WHERE revived IS NOT NULL;

  -- A reader's hold on one sender's mail for a member, or (with awaited) on the replies to one message.
  CREATE TABLE claims (
    member INTEGER NOT NULL,
    reader INTEGER NOT NULL,
    sender INTEGER NOT NULL,
    holder INTEGER NOT NULL,
    at INTEGER NOT NULL,
    awaited TEXT,
    PRIMARY KEY (member, reader, sender)
  ) WITHOUT ROWID;

  CREATE TABLE streams (
    member INTEGER PRIMARY KEY,
    reader INTEGER NOT NULL,
    holder INTEGER NOT NULL,
    key TEXT NOT NULL,
    instance TEXT
  );

  CREATE TABLE offers (
    member INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    marker TEXT NOT NULL,
    session TEXT NOT NULL,
    via TEXT NOT NULL,
    at INTEGER NOT NULL,
    open INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (member, seq, marker)
  ) WITHOUT ROWID;

  CREATE TABLE bindings (key TEXT PRIMARY KEY, member INTEGER NOT NULL) WITHOUT ROWID;

  -- Filled when someone searches, up to indexed.seq, so that a send does not pay for it.
  CREATE VIRTUAL TABLE search USING fts5 (body, content = messages, content_rowid = seq);
  CREATE TABLE indexed (seq INTEGER NOT NULL);
  INSERT INTO indexed VALUES (0);
  `,
];
