/**
 * What `hub link` adds to a mail store, so that one with no link pays nothing. Triggers queue each change in the
 * transaction that makes it, whichever process or release of Belay makes it. Everything is named `link…`.
 */

const byHand = "NOT (SELECT applying FROM link)";
const tick = "UPDATE link SET clock = clock + 1";
const nameOf = (id: string) => `(SELECT name FROM names WHERE id = ${id})`;

const say = (about: string, name: string, value = "''", member = "''") =>
  `INSERT INTO link_queue (about, name, member, value, stamp) SELECT ${about}, ${name}, ${member}, ${value}, clock FROM link`;

/** Saying something about a name says that it exists too, and with the same stamp. */
const exists = (kind: string, name: string) => say(kind, name, name);

const joined = `${tick}; ${exists("'room'", nameOf("NEW.room"))}; ${exists("'member'", nameOf("NEW.member"))};
  ${say("'membership'", nameOf("NEW.room"), "coalesce(NEW.notify, 'default')", nameOf("NEW.member"))}`;

/** SQL for "the team has the message `seq`", which is not so of a store's own past. */
export const isShared = (seq: string) => `(${seq} > (SELECT since FROM link) OR ${seq} IN link_adopted)`;

const queueReceipt = "INSERT INTO link_queue (about, name, member, value, stamp)";

/** About 4 MB. A message that comes again after so many more were pruned is stored again: a repeat, and never a loss. */
export const prunedIdsMax = 100_000;

/** A released step never changes: add a step. The count of steps applied is `link.format`. */
export const linkMigrations = [
  `
  -- One row. Messages up to "since" are from before the link. "cursor" is the last stream message applied, and
  -- "joined" was the stream's last when this machine first reached it.
  CREATE TABLE link (
    format INTEGER NOT NULL,
    team TEXT NOT NULL DEFAULT '',
    machine TEXT NOT NULL DEFAULT '',
    label TEXT NOT NULL DEFAULT '',
    since INTEGER NOT NULL DEFAULT 0,
    applying INTEGER NOT NULL DEFAULT 0,
    clock INTEGER NOT NULL DEFAULT 0,
    joined INTEGER,
    cursor INTEGER NOT NULL DEFAULT 0,
    cursor_time TEXT,
    asked INTEGER NOT NULL DEFAULT 0,
    holder INTEGER,
    beat_at INTEGER NOT NULL DEFAULT 0,
    head INTEGER NOT NULL DEFAULT 0,
    replicas INTEGER,
    trouble TEXT
  );
  INSERT INTO link (format) VALUES (0);

  -- A message is queued by its seq. A receipt has its message's id as name, its state as value, its round as stamp.
  CREATE TABLE link_queue (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL DEFAULT (strftime('%s') * 1000),
    about TEXT NOT NULL,
    seq INTEGER,
    name TEXT,
    member TEXT,
    value TEXT,
    stamp INTEGER
  );

  -- The latest word on each name and membership. The higher stamp wins, then the higher value.
  CREATE TABLE link_facts (
    about TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    member TEXT NOT NULL COLLATE NOCASE,
    value TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    PRIMARY KEY (name, about, member)
  ) WITHOUT ROWID;
  CREATE INDEX link_facts_member ON link_facts (member);

  -- How often a receipt has been made pending again. A later round beats any state of an earlier one.
  CREATE TABLE link_rounds (
    id TEXT NOT NULL,
    member TEXT NOT NULL COLLATE NOCASE,
    round INTEGER NOT NULL,
    PRIMARY KEY (id, member)
  ) WITHOUT ROWID;

  -- Messages from before the link that the team has too, as after leaving it and coming back.
  CREATE TABLE link_adopted (seq INTEGER PRIMARY KEY);

  CREATE TABLE link_pruned (id TEXT PRIMARY KEY) WITHOUT ROWID;

  CREATE TABLE link_parts (
    whole TEXT NOT NULL,
    part INTEGER NOT NULL,
    at INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (whole, part)
  );

  CREATE TABLE link_problems (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    bytes BLOB
  );

  -- Other machines and who is on them. Times are by this machine's clock.
  CREATE TABLE link_machines (id TEXT PRIMARY KEY, label TEXT NOT NULL, heard_at INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
  CREATE TABLE link_presence (
    name TEXT NOT NULL COLLATE NOCASE,
    machine TEXT NOT NULL,
    listening INTEGER NOT NULL DEFAULT 0,
    seen_at INTEGER,
    host TEXT,
    state TEXT,
    reason TEXT,
    state_at INTEGER,
    PRIMARY KEY (name, machine)
  ) WITHOUT ROWID;

  CREATE TRIGGER link_fact AFTER INSERT ON link_queue WHEN NEW.about NOT IN ('message', 'receipt', 'ask') BEGIN
    INSERT INTO link_facts VALUES (NEW.about, NEW.name, NEW.member, NEW.value, NEW.stamp)
    ON CONFLICT (name, about, member) DO UPDATE SET value = excluded.value, stamp = excluded.stamp
    WHERE (excluded.stamp, excluded.value) > (stamp, value);
  END;

  CREATE TRIGGER link_named AFTER INSERT ON names WHEN NEW.kind != 'system' AND ${byHand} BEGIN
    ${tick}; ${exists("NEW.kind", "NEW.name")};
  END;
  CREATE TRIGGER link_human AFTER UPDATE OF human ON names WHEN NEW.human > OLD.human AND ${byHand} BEGIN
    ${tick}; ${exists("'member'", "NEW.name")}; ${say("'human'", "NEW.name")};
  END;
  CREATE TRIGGER link_notify AFTER UPDATE OF notify ON names WHEN ${byHand} BEGIN
    ${tick}; ${exists("'member'", "NEW.name")}; ${say("'notify'", "NEW.name", "NEW.notify")};
  END;
  CREATE TRIGGER link_removed AFTER UPDATE OF removed ON names WHEN NEW.removed > OLD.removed AND ${byHand} BEGIN
    ${queueReceipt} SELECT 'receipt', m.id, NEW.name, 'dropped', 0 FROM receipts r JOIN messages m USING (seq)
    WHERE r.member = NEW.id AND r.state = 0 AND ${isShared("r.seq")};
    ${tick}; ${say("NEW.kind || '-removed'", "NEW.name")};
  END;

  CREATE TRIGGER link_joined AFTER INSERT ON memberships WHEN ${byHand} BEGIN ${joined}; END;
  CREATE TRIGGER link_levelled AFTER UPDATE ON memberships WHEN ${byHand} BEGIN ${joined}; END;
  CREATE TRIGGER link_left AFTER DELETE ON memberships
  WHEN ${byHand} AND NOT EXISTS (SELECT 1 FROM names WHERE id IN (OLD.room, OLD.member) AND removed) BEGIN
    ${tick}; ${say("'membership'", nameOf("OLD.room"), "''", nameOf("OLD.member"))};
  END;

  CREATE TRIGGER link_sent AFTER INSERT ON messages WHEN ${byHand} BEGIN
    INSERT INTO link_queue (about, seq) VALUES ('message', NEW.seq);
  END;
  CREATE TRIGGER link_deleted AFTER DELETE ON messages WHEN ${isShared("OLD.seq")} BEGIN
    INSERT INTO link_pruned VALUES (OLD.id) ON CONFLICT DO NOTHING;
    DELETE FROM link_adopted WHERE seq = OLD.seq;
  END;
  CREATE TRIGGER link_marked AFTER UPDATE OF state ON receipts
  WHEN NEW.state != OLD.state AND NEW.state != 0 AND ${byHand} AND ${isShared("NEW.seq")} BEGIN
    ${queueReceipt} SELECT 'receipt', m.id, n.name, CASE NEW.state WHEN 1 THEN 'delivered' ELSE 'seen' END,
      coalesce((SELECT round FROM link_rounds WHERE id = m.id AND member = n.name), 0)
    FROM messages m, names n WHERE m.seq = NEW.seq AND n.id = NEW.member;
  END;
  -- The whole message goes again, since another machine may have pruned it.
  CREATE TRIGGER link_revived AFTER UPDATE OF state ON receipts
  WHEN OLD.state != 0 AND NEW.state = 0 AND ${byHand} AND ${isShared("NEW.seq")} BEGIN
    INSERT INTO link_rounds SELECT id, ${nameOf("NEW.member")}, 1 FROM messages WHERE seq = NEW.seq
    ON CONFLICT (id, member) DO UPDATE SET round = round + 1;
    INSERT INTO link_queue (about, seq) VALUES ('message', NEW.seq);
  END;
  `,
  `
  -- A task's event is queued with its id as name, and JSON as value.
  DROP TRIGGER link_fact;
  CREATE TRIGGER link_fact AFTER INSERT ON link_queue WHEN NEW.about NOT IN ('message', 'receipt', 'ask', 'task') BEGIN
    INSERT INTO link_facts VALUES (NEW.about, NEW.name, NEW.member, NEW.value, NEW.stamp)
    ON CONFLICT (name, about, member) DO UPDATE SET value = excluded.value, stamp = excluded.stamp
    WHERE (excluded.stamp, excluded.value) > (stamp, value);
  END;

  -- The pruned ids get an order, so that only the latest need be kept.
  DROP TRIGGER link_deleted;
  ALTER TABLE link_pruned RENAME TO link_unordered;
  CREATE TABLE link_pruned (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
  INSERT INTO link_pruned (id) SELECT id FROM link_unordered;
  DROP TABLE link_unordered;
  CREATE TRIGGER link_deleted AFTER DELETE ON messages WHEN ${isShared("OLD.seq")} BEGIN
    REPLACE INTO link_pruned (id) VALUES (OLD.id);
    DELETE FROM link_pruned WHERE n <= (SELECT max(n) FROM link_pruned) - ${prunedIdsMax};
    DELETE FROM link_adopted WHERE seq = OLD.seq;
  END;
  CREATE TRIGGER link_forgotten AFTER DELETE ON link_pruned
  WHEN NOT EXISTS (SELECT 1 FROM messages WHERE id = OLD.id) BEGIN
    DELETE FROM link_rounds WHERE id = OLD.id;
  END;

  -- This machine's entries that it has yet to read back, each with the checksum of its bytes.
  CREATE TABLE link_sent (seq INTEGER, crc INTEGER, PRIMARY KEY (seq, crc)) WITHOUT ROWID;

  -- An older link has passed over the team's tasks.
  INSERT INTO link_queue (about) SELECT 'ask' FROM link WHERE joined IS NOT NULL;
  `,
];

/** The first format whose link carries tasks. */
export const tasksLinkFormat = 2;
