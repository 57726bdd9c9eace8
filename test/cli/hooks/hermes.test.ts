/** Hermes as its source has it. The real program is not run. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { sessionRows } from "../../support/sessions.ts";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";

function storeIn(team: Team, home: string): Database {
  const db = new Database(team.write(`${home}/state.db`, ""));
  db.run(`PRAGMA synchronous = OFF; CREATE TABLE sessions (id, cwd);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, api_content)`);
  return db;
}

test("a gateway's session joins from its own folder, and its store says what the model got", async () => {
  await using team = await startTeam();
  setUp(team, ["hermes"]);
  const HERMES_HOME = `${team.home}/.hermes/profiles/work`;
  using db = storeIn(team, HERMES_HOME);
  const args = ["--profile", "work", "gateway", "run"];
  const agent = new StandIn(team, "hermes", { args, cwd: team.home, env: { HERMES_HOME } });
  db.run("INSERT INTO sessions VALUES (?, ?)", [agent.id, team.project]);
  const turn = async (storedFor: string) => {
    const text = await agent.prompt("go on");
    db.run("INSERT INTO messages VALUES (NULL, ?, 'user', 'go on', ?)", [storedFor, `go on\n\n${text}`]);
    await agent.fire("stop");
    return text;
  };
  expect(await turn(agent.id)).toContain("You are `project-hermes`");
  expect(sessionRows(team)).toMatchObject([{ cwd: team.project }]);

  const { id } = await team.send("ana", "project-hermes", "hello");
  expect([bodies(await turn("another session")), await receipt(team, id)]).toEqual([["hello"], "delivered"]);
  expect([bodies(await turn(agent.id)), await receipt(team, id)]).toEqual([["hello"], "seen"]);

  db.run("ALTER TABLE messages DROP COLUMN api_content");
  const unproved = await team.send("ana", "project-hermes", "once");
  expect([bodies(await agent.prompt()), await agent.fire("stop"), await agent.prompt()]).toEqual([["once"], "", ""]);
  expect(await receipt(team, unproved.id)).toBe("delivered");
});

test("its review after a turn takes no mail, is not its task, and leaves it idle", async () => {
  await using team = await startTeam();
  setUp(team, ["hermes"]);
  const agent = await new StandIn(team, "hermes").warm();
  await team.send("ana", "project-hermes", "for the agent");
  expect(await agent.prompt("Review the conversation above and update the skill library. Be ACTIVE")).toBe("");
  for (const moment of ["tool", "toolEnd"] as const) await agent.fire(moment, { tool_name: "skill_manage" });
  expect(sessionRows(team)).toMatchObject([{ state: "idle", task: "go on" }]);
  expect(bodies(await agent.prompt())).toEqual(["for the agent"]);
});

test("with no terminal, -q is a one-off run, and one that an agent starts stays out of the team", async () => {
  await using team = await startTeam();
  setUp(team, ["hermes"]);
  const options = { args: ["chat", "-q", "hi"], env: { CLAUDE_CODE_SESSION_ID: "above" } };
  expect([await new StandIn(team, "hermes", options).prompt(), sessionRows(team)]).toEqual(["", []]);
});

test("setup writes to the active profile, or to the one that HERMES_HOME names", async () => {
  await using team = await startTeam();
  const root = `${team.home}/.hermes`;
  team.write(`${root}/active_profile`, "work\r\n");
  const configured = () =>
    ["", "/profiles/work", "/profiles/play"].filter((it) => existsSync(`${root}${it}/config.yaml`));
  await team.ok(["setup", "hermes"]);
  expect(configured()).toEqual(["/profiles/work"]);
  await team.ok(["setup", "hermes"], { env: { HERMES_HOME: `${root}/profiles/play` } });
  expect(configured()).toEqual(["/profiles/work", "/profiles/play"]);
  await team.ok(["setup", "hermes", "--remove"]);
  expect(configured()).toEqual([]);
});
