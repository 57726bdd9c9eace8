/** Part of step 2, after the agents. */
export const needsTables = `
  -- See needs/store.ts. A need that was dismissed is closed while its cause lasts. decision is JSON.
  CREATE TABLE needs (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL COLLATE NOCASE,
    cause TEXT NOT NULL,
    lasts INTEGER NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    tool TEXT,
    detail TEXT,
    name TEXT,
    host TEXT,
    dir TEXT,
    socket TEXT,
    pane TEXT,
    since INTEGER NOT NULL,
    closedAt INTEGER,
    ending TEXT,
    waiter TEXT,
    decision TEXT
  );
  CREATE INDEX needs_lasting ON needs (source) WHERE lasts;
  CREATE INDEX needs_closed ON needs (closedAt);
  CREATE TRIGGER agent_forgotten AFTER DELETE ON agents
    BEGIN DELETE FROM needs WHERE source = 'agent ' || old.name; END;

  -- A death from before the upgrade is no news.
  INSERT INTO needs (id, source, cause, lasts, kind, status, reason, name, host, dir, since, closedAt)
    SELECT lower(hex(randomblob(4))), 'agent ' || name, 'DEAD', 1, 'dead', 'DEAD', 'its process has gone',
      name, host, dir, since, since
    FROM agents WHERE state = 'dead';

  -- Each route that was started for a need. retryAt is set only between a failure and the next try.
  CREATE TABLE alerts (need TEXT NOT NULL, route TEXT NOT NULL, tries INTEGER NOT NULL, retryAt INTEGER, PRIMARY KEY (need, route));
  CREATE TRIGGER need_forgotten AFTER DELETE ON needs BEGIN DELETE FROM alerts WHERE need = old.id; END;

  -- The routes whose last run failed.
  CREATE TABLE failing_routes (route TEXT PRIMARY KEY, config TEXT NOT NULL, why TEXT NOT NULL, at INTEGER NOT NULL);

  -- Where the watchdog of a tmux server last ran, as JSON. See needs/alerts/context.ts.
  CREATE TABLE alert_contexts (socket TEXT PRIMARY KEY, context TEXT NOT NULL, until INTEGER NOT NULL);
`;
