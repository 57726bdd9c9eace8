import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join, split } from "shlex";
import belay from "../../../commands/belay.ts";
import type { AnyCommand } from "../../../src/cli/command.ts";
import { hostNames } from "../../../src/hosts/profile.ts";
import { approvedCommands } from "../../../src/hosts/setup-parts.ts";
import { Container, unshare } from "../../support/container.ts";
import { expectError } from "../../support/expect.ts";
import { PaneTeam, screen } from "../../support/panes.ts";
import { isRunning, type Json, type Running } from "../../support/running.ts";
import { StandIn } from "../../support/stand-in.ts";
import { Team } from "../../support/team.ts";
import { snapshot } from "../setup/support.ts";
import { Served, startServed } from "./served.ts";

// People's commands run in a container, which hides any agent that runs these tests.
const makeToken = "belay hub token ana --operator";

function operatorTokens(team: Team): number {
  using db = new Database(`${team.state}/private.db`, { readonly: true });
  return db.query("SELECT 1 FROM tokens WHERE operator").all().length;
}

test("an operator's token reads all mail, speaks only as its name, and ends when revoked [Deno too]", async () => {
  await using team = await startServed();
  const token = (await (await Container.start(team)).shell(makeToken)).trim();
  const { id } = await team.post("bob", "cy", "secret");
  const paths = ["/v1/messages", "/v1/messages?search=secret", `/v1/messages?thread=${id}`, `/v1/messages/${id}`];
  for (const path of [...paths, "/page/messages?name=bob", `/page/bodies/${id}`]) {
    const shown = async (as: string) => (await team.fetch(as, path)).text();
    expect(await shown(token), path).toContain('"secret"');
    expect(await shown("ana")).not.toContain('"secret"');
  }
  const far = team.far("ana", { BELAY_TOKEN: token });
  expect(await team.json(["hub", "log"], far)).toMatchObject([{ id }]);
  expect((await team.ok(["hub", "add", "review", "bob"], far)).stdout).toBe("added bob to review, which has bob\n");
  expectError(await team.belay(["inbox", "--as", "cy"], far), 3, 'speaks only as "ana"');
  expect((await team.api(token, "/v1/acks", { ids: [id] })).status).toBe(404);
  expect(await team.pending("cy")).toEqual(["secret"]);

  expectError(await team.belay(["hub", "token", "ana", "--operator", "--revoke"]), 2, "leave out --operator");
  await team.ok(["hub", "token", "ana", "--revoke"]);
  expect((await team.api(token, "/v1/me")).status).toBe(401);
});

test("an operator's link outlasts its server, and the plain link is a member's", async () => {
  await using team = await new Served().enrol();
  const container = await Container.start(team);
  const serve = (...flags: string[]) => container.spawn([...team.command, "hub", "serve", "--json", ...flags]);
  const tokenOf = ({ link }: Json) => link.split("#token=")[1];
  expectError(await serve("--operator", "--socket", `${team.root}/hub.sock`).done, 2, "would print none");
  const first = serve("--operator", "--port", "0", "--as", "dee");
  await first.waitForLines(1);
  await container.kill(container.pids().find((pid) => container.argv(pid).includes("serve")) as number);

  const plain = tokenOf(await team.serve("--port", "0", "--as", "dee"));
  const operator = tokenOf(first.json[0]);
  const { id } = await team.post("bob", "cy", "secret");
  expect((await team.api(operator, "/v1/me")).json).toMatchObject({ name: "dee", human: true });
  expect((await team.api(operator, `/v1/messages/${id}`)).status).toBe(200);
  expect((await team.api(plain, `/v1/messages/${id}`)).status).toBe(404);
  expectError(await serve("--operator", "--port", new URL(team.url).port, "--as", "dee").done, 3, "in use");
  expect(operatorTokens(team)).toBe(1);
});

test("nothing that may be an agent's makes an operator, and a person's script does", async () => {
  await using team = await new Served().enrol();
  await team.ok(["hub", "join", "--as", "ana", "--human"]);
  const container = await Container.start(team);
  const run = (script: string) => container.spawn(["bash", "-c", script]).done;
  const under = (host: string, command = makeToken) => `echo '${command}; exit' | bash ${host}`;
  const [claude, codex] = [StandIn.program(team, "claude"), StandIn.program(team, "codex")];
  const refused: [script: string, reason: string][] = [
    ...hostNames.map((host): [string, string] => [under(StandIn.program(team, host)), `under ${host}`]),
    [under(claude, "belay hub serve --port 0 --as ana --operator"), "under claude"],
    [under(claude, `env -i HOME=$HOME PATH=$PATH setsid -w ${makeToken}`), "under claude"],
    [under(`${claude} mcp serve`), "under claude"],
    [under(`${codex} app-server`), "under codex"],
    // As a child that has outlived its agent.
    ...["CODEX_THREAD_ID", "CLAUDE_PID", "GEMINI_CLI"].map((name): [string, string] => [
      `${name}=1 ${makeToken}`,
      name,
    ]),
    [`CODEX_THREAD_ID=1 bash -c 'env -u CODEX_THREAD_ID ${makeToken}; exit'`, "CODEX_THREAD_ID"],
    [`${join(unshare)} ${makeToken}`, "as in a sandbox"],
  ];
  for (const [script, reason] of refused) expectError(await run(script), 3, reason);
  expect(operatorTokens(team)).toBe(0);
  // An agent may still make a member's token.
  expect((await run(under(claude, "belay hub token bob"))).code).toBe(0);
  expect((await run(`sh ${team.write("script.sh", `${makeToken}\n`)}; exit`)).code).toBe(0);
  expect(operatorTokens(team)).toBe(1);
});

test("what setup approves for any host reaches nothing that is for operators", async () => {
  await using team = new Team();
  await team.ok(["setup", ...hostNames]);
  // Codex gets its approvals only for a hub on the network.
  await using served = await startServed();
  await team.ok(["setup", "codex"], { env: { BELAY_URL: served.url, BELAY_TOKEN: served.tokens.ana } });
  const rules = Object.entries(snapshot(team)).flatMap(([path, text]) => {
    const found = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, words = ""]) => words);
    if (path.endsWith(".rules")) return found(/pattern = (\[.*?\])/g).map((words) => JSON.parse(words).slice(1));
    if (!/settings.*\.json$|\.toml$|approvals\.js$/.test(path)) return [];
    const lines = found(/"(?:Bash\()?[^" ]*belay ([^"]*?)(?:[ :]\*)?\)?"/g).filter((line) => !line.startsWith("hook "));
    return lines.map((line) => split(line));
  });
  // Five hosts have such rules, all but Codex in two spellings, and two of them for `watch` too.
  expect(rules).toHaveLength(9 * approvedCommands.length + 4);
  for (const words of rules as string[][]) {
    expect(["approve", "deny", "up", "down", "hub token", "hub serve"]).not.toContain(words.join(" "));
    let command: AnyCommand | undefined = belay;
    for (const word of words) command = (await command?.subCommands?.[word]?.())?.default;
    // Whatever follows these words is then an argument of this command or of one under it, which runs no other.
    const under = await Promise.all(
      Object.values(command?.subCommands ?? {}).map(async (load) => (await load()).default),
    );
    for (const { run, passthrough, args = {} } of [command ?? {}, ...under] as AnyCommand[])
      expect([words, typeof run, passthrough, args.operator]).toEqual([words, "function", undefined, undefined]);
    expect(under.map(({ meta }) => meta.name)).toEqual(words.join() === "files" ? ["hold", "release"] : []);
  }
});

test("an operator restarts and stops an agent's pane over HTTP, and a member cannot", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-working-1"), { name: "bob" });
  await team.ok(["hub", "join", "--as", "ana"]);
  const operator = (await (await Container.start(team)).shell(makeToken)).trim();
  const [member] = (await team.ok(["hub", "token", "ana"])).lines;
  const server: Running = team.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  const post = async (token: string | undefined, path: string) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${server.json[0].url}/v1/agents/${path}`, { method: "POST", headers });
    return { http: response.status, ...((await response.json()) as Json) };
  };
  const { pid } = agent;
  for (const path of ["bob/restart", "bob/stop"]) expect(await post(member, path)).toMatchObject({ http: 403 });
  expect(await post(operator, "bobb/stop")).toMatchObject({ http: 404, hint: expect.stringContaining('"bob"') });
  expect(await post(operator, "a%20b/stop")).toMatchObject({ http: 400 });
  expect(isRunning(pid)).toBe(true);

  expect(await post(operator, "bob/restart")).toMatchObject({ http: 200, name: "bob", action: "restarted" });
  expect([isRunning(pid), agent.starts.length]).toEqual([false, 2]);
  const second = agent.pid;
  expect(await post(operator, `${encodeURIComponent(agent.pane)}/stop`)).toMatchObject({
    http: 200,
    action: "stopped",
  });
  expect(isRunning(second)).toBe(false);
});
