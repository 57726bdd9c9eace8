export const panesTables = `
  -- What the watchdog knows of each pane, as JSON. See pane/record.ts. A server's pane ids mean nothing in the next.
  CREATE TABLE panes (
    server TEXT NOT NULL,
    pane TEXT NOT NULL,
    socket TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (server, pane)
  );

  -- How a pane's agent was started, environment included. See pane/agents/launch.ts.
  CREATE TABLE pane_launches (server TEXT NOT NULL, pane TEXT NOT NULL, launch TEXT NOT NULL, PRIMARY KEY (server, pane));

  -- The same, from the first hook of a pane's last agent, under the pid of its server. See pane/agents/noted.ts.
  CREATE TABLE noted_launches (
    server INTEGER NOT NULL,
    pane TEXT NOT NULL,
    run INTEGER NOT NULL,
    seen TEXT NOT NULL,
    PRIMARY KEY (server, pane)
  );
  CREATE TRIGGER noted_launch_ended AFTER UPDATE OF state ON sessions WHEN new.state = 'ended'
    BEGIN DELETE FROM noted_launches WHERE run = old.run; END;
  CREATE TRIGGER noted_launch_forgotten AFTER DELETE ON sessions
    BEGIN DELETE FROM noted_launches WHERE run = old.run; END;

  -- A command on its way into a pane. Whoever takes it leaves their identity, and then any failure.
  CREATE TABLE pane_tickets (id TEXT PRIMARY KEY, at INTEGER NOT NULL, command TEXT, process TEXT, failure TEXT);

  -- The heartbeat of each \`pane --daemon\`. One that is stopped in good order removes its row.
  CREATE TABLE watchdogs (
    process TEXT PRIMARY KEY,
    socket TEXT,
    sessions TEXT NOT NULL,
    intervalMs REAL NOT NULL,
    beatAt INTEGER NOT NULL,
    failure TEXT
  );
`;
