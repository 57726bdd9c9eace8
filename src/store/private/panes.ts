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
