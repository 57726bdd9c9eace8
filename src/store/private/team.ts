/** Part of step 2, after the agents. */
export const teamTables = `
  -- See team/roster.ts. launch and rooms are JSON, and launch has no environment.
  CREATE TABLE roster (
    name TEXT NOT NULL COLLATE NOCASE,
    project TEXT NOT NULL,
    team TEXT NOT NULL,
    host TEXT NOT NULL,
    launch TEXT,
    server INTEGER,
    conversation TEXT,
    role TEXT,
    rooms TEXT NOT NULL DEFAULT '[]',
    down INTEGER NOT NULL DEFAULT 0,
    quitRun INTEGER,
    PRIMARY KEY (name, project)
  );
  CREATE TRIGGER roster_forgotten AFTER DELETE ON agents BEGIN DELETE FROM roster WHERE name = old.name; END;

  -- Those that run through the upgrade.
  INSERT INTO roster (name, project, team, host, launch, server, conversation)
    SELECT agents.name, project, project, agents.host, json_remove(seen -> '$.launch', '$.env'), server, id
    FROM agents JOIN sessions USING (run) JOIN noted_launches USING (run) WHERE agents.state NOT IN ('dead', 'ended')
    GROUP BY agents.name;

  -- The SHA-256 of each team file, as a person last saw and accepted it.
  CREATE TABLE trusted_files (project TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (project, path));
`;
