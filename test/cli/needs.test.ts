import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { unshare } from "../support/container.ts";
import { expectError } from "../support/expect.ts";
import { PaneTeam, screen } from "../support/panes.ts";
import { isRunning, type Json } from "../support/running.ts";
import { StandIn, setUp } from "../support/stand-in.ts";
import { repository, startTeam, Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

async function working(team: Team, name = "ana", env: Record<string, string> = {}) {
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude", { env: { BELAY_AS: name, ...env } });
  await agent.fire("start");
  await agent.prompt();
  return agent;
}

const ask = (agent: StandIn, command: string) =>
  agent.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command } });

function linesOf(team: Team, file: string): string[] {
  const path = `${team.home}/${file}`;
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
}

const route = (script: string, more = "") => `[[alerts]]\nrun = ["sh", "-c", 'cd; ${script}']\n${more}\n`;

async function serve(team: Team) {
  const server = team.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  return server.json[0].url as string;
}

test("each request is a need of its own, whole, which closes with its cause and is private", async () => {
  await using team = await startTeam(["bob", "pat"]);
  const agent = await working(team);
  const command = `deploy --secret \x1b[2J\n${"x".repeat(1000)} end`;
  expect((await team.ok(["needs"])).stdout).toBe("Nothing needs you.\n");
  for (const asked of [command, "make"]) await ask(agent, asked);
  const needs = await team.json(["needs"]);
  const [first, second] = needs;
  const common = { kind: "approval", name: "ana", tool: "Bash", where: { dir: team.project }, closedAt: null };
  expect(needs).toMatchObject([command, "make"].map((detail) => ({ ...common, detail })));
  expect((await team.ok(["needs"])).stdout).toContain(
    `│ Bash: deploy --secret \\u001b[2J\n  │ ${"x".repeat(1000)} end\n`,
  );
  expect(await team.json(["status"])).toMatchObject([{ name: "ana", needs }]);
  expect((await team.ok(["status"])).stdout).toMatch(/ana +waiting .* Bash: make\n/);

  const url = await serve(team);
  const [[member], [operator]] = await Promise.all([
    team.json(["hub", "token", "bob"]),
    team.json(["hub", "token", "pat", "--operator"]),
  ]);
  const call = ({ token }: Json, path: string, body?: object) =>
    fetch(`${url}/v1/${path}`, {
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
  const hidden = { tool: null, detail: null, where: null };
  expect(await (await call(operator, "needs")).json()).toEqual({ needs });
  expect(await (await call(member, "needs")).json()).toEqual({ needs: needs.map((need) => ({ ...need, ...hidden })) });
  expect((await call(member, "needs/dismiss", { ids: [first.id] })).status).toBe(403);
  const env = { BELAY_URL: url, BELAY_TOKEN: member.token, BELAY_HOME: `${team.root}/far` };
  const far = await team.json(["needs"], { env });
  expect(far).toMatchObject([{ kind: "approval", name: "ana", ...hidden }]);
  expectError(await team.belay(["needs", "dismiss", far[0].id], { env }), 3, "not kept here");
  const sandboxed = await team.spawn([...unshare, ...team.command, "needs", "--json"]).done;
  expect(sandboxed.json).toMatchObject([{ kind: "approval", name: "ana", ...hidden }]);
  expect((await team.shell(`grep -rl secret ${team.state}/mail`)).stdout).toBe("");

  await agent.toolEnd("make");
  await ask(agent, "make");
  const [kept, third] = await team.json(["needs"]);
  expect([kept.id, third.id === second.id]).toEqual([first.id, false]);
  expectError(await team.belay(["needs", "dismiss", first.id, "nope"]), 2, 'no need has the id "nope"');
  expect(await team.json(["needs"])).toHaveLength(2);
  await team.ok(["needs", "dismiss", first.id.toUpperCase()]);
  expect((await call(operator, "needs/dismiss", { ids: [third.id] })).status).toBe(200);
  await agent.hook("PreToolUse", { tool_name: "Read" });
  expect(await team.json(["needs"])).toEqual([]);
  expect(await (await call(operator, "needs?all=true")).json()).toHaveProperty("needs.length", 3);

  await agent.kill();
  expect(await team.json(["needs"])).toMatchObject([{ kind: "dead", name: "ana" }]);
  await working(team);
  expect((await team.json(["needs", "--all"])).map(({ closedAt }) => typeof closedAt)).toEqual(Array(4).fill("string"));
});

test("a route runs once at its time, across a restart of the supervisor, which stays until the last", async () => {
  await using team = new Team().useClock();
  team.configure(
    route("cat >> now", 'after = "0s"\ndetail = true') +
      route("echo $BELAY_KIND $BELAY_NAME >> late", 'after = "1h"') +
      `[pane]\nalert = ["sh", "-c", 'cat >> ~/usual']`,
  );
  const agent = await working(team);
  await ask(agent, "answered in time");
  await waitFor("the first alert", () => linesOf(team, "now").length === 1);
  await agent.toolEnd("answered in time");
  await ask(agent, "$(touch pwned)\nmake");
  await waitFor("the second", () => linesOf(team, "now").length === 2);
  expect(linesOf(team, "now")[1]).toBe(
    "WAITING: ana (claude): it needs a person's approval: Bash: $(touch pwned)\\nmake",
  );
  expect(linesOf(team, "usual")).toEqual([]);

  const killSupervisor = async () => {
    for (const pid of team.pids("supervise")) process.kill(pid, "SIGKILL");
    await waitFor("the supervisor to go", () => team.pids("supervise").length === 0);
  };
  await killSupervisor();
  team.skip("30s");
  await team.ok(["needs"]);
  await waitFor("the usual alert", () => linesOf(team, "usual").length > 0);
  // There was nobody to write to until now.
  await team.scene(["hub", "join", "--as", "pat", "--human"]);
  await team.skipUntil("the mail", "10s", async () => (await team.member("pat")).unread > 0);
  expect(await team.inbox("pat")).toEqual(["WAITING: ana (claude): it needs a person's approval. See: belay needs"]);

  await agent.kill();
  await waitFor("word of the death", () => linesOf(team, "usual").length > 1);
  await waitFor(
    "all that was due",
    async () => linesOf(team, "now").length > 2 && (await team.member("pat")).unread > 0,
  );
  await killSupervisor();
  await team.ok(["status"]);
  team.skip("1h");
  await waitFor("the last alert", () => linesOf(team, "late").length > 0);
  await waitFor("the supervisor to end", () => team.pids("supervise").length === 0);
  expect(linesOf(team, "late")).toEqual(["dead ana"]);
  expect(linesOf(team, "now")).toHaveLength(3);
  expect(linesOf(team, "usual")).toEqual([
    "WAITING: ana (claude): it needs a person's approval",
    "DEAD: ana (claude): its process has gone",
  ]);
});

test("a limit's need has its reset time, and closes when that comes", async () => {
  await using team = new Team().useClock();
  const agent = await working(team);
  await agent.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Limit reached, resets in 2 hours" });
  const [{ kind, detail }] = await team.json(["needs"]);
  const hours = (Date.parse(/^until (\S+):/.exec(detail)?.[1] ?? "") - team.now()) / 3_600_000;
  expect([kind, Math.round(hours)]).toEqual(["limited", 2]);
  team.skip("125m");
  expect(await team.json(["needs"])).toEqual([]);
});

test("a route that fails is tried three more times and shows until it works, and one that hangs is ended", async () => {
  await using team = new Team().useClock();
  const failing = route("echo >> tries; test -e mended");
  team.configure(failing + route("test -e pid && exit; sleep 600 & echo $! > pid; wait"));
  await (await working(team)).kill();
  const pid = Number(await waitFor("the slow route", () => linesOf(team, "pid")[0]));
  await waitFor("the failure", async () =>
    (await team.ok(["status"])).stdout.includes("alert 1 (sh) failed: exit code 1"),
  );
  await team.skipUntil("the deadline", "2s", () => !isRunning(pid));
  await team.skipUntil("the supervisor to end", "2s", () => team.pids("supervise").length === 0);
  expect(linesOf(team, "tries")).toHaveLength(4);
  const alerts = async (...flags: string[]) =>
    (await team.belay(["doctor", "--json", ...flags])).json.filter(({ check }) => check === "alerts");
  expect(await alerts()).toMatchObject([{ status: "fault", detail: expect.stringMatching(/^alert 1 .*exit code 1/) }]);
  team.write(`${team.home}/mended`, "");
  expect(await alerts("--alerts")).toMatchObject([{ status: "ok" }, { status: "ok" }]);
  expect((await team.ok(["status", "--line"])).stdout).toBe("ana dead\n");
  team.configure('[[alerts]]\nrun = "no-such-program secret"');
  const missing = await team.belay(["doctor", "--alerts"]);
  expect([missing.code, missing.stdout]).toEqual([
    1,
    expect.stringContaining("(no-such-program) failed: there is no such"),
  ]);
});

test("with BELAY_URL, the people hear of an agent that has died", async () => {
  await using hub = await startTeam(["ana"]);
  await using team = new PaneTeam();
  await hub.scene(["hub", "join", "--as", "pat", "--human"]);
  const [{ token }] = await hub.json(["hub", "token", "ana"]);
  team.configure(route("cat >> now", "after = 0"));
  const env = { BELAY_URL: await serve(hub), BELAY_TOKEN: token };
  const agent = await working(team, "ana", env);
  await ask(agent, "make");
  await waitFor("the supervisor to know it", () => linesOf(team, "now").length > 0);
  await agent.kill();
  await waitFor("the mail", async () => (await hub.member("pat")).unread > 0);
  expect(await hub.inbox("pat")).toContainEqual(expect.stringMatching(/^DEAD: ana/));

  // One with no name is told of through the hub of the check that found it.
  const nameless = await team.agent("codex", screen("codex-idle"));
  await team.ok(["pane"], { env });
  await team.shellWindow();
  await team.tmux("kill-pane", "-t", nameless.pane);
  await waitFor("it to go", () => !isRunning(nameless.pid));
  await team.ok(["pane"], { env });
  await waitFor("its mail", async () => (await hub.inbox("pat")).some((body) => body.includes("its pane is gone")));
  expect(existsSync(`${team.state}/mail`)).toBe(false);
});

test("the manual's recipes reach ntfy and Slack, and an agent's text stays text there", async () => {
  const got: Record<string, Json> = {};
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [{ pathname }, { method, headers }, body] = [new URL(request.url), request, await request.text()];
      if (method !== "POST") return new Response("", { status: 405 });
      // ntfy takes the body for the message, up to 4,096 bytes, and anything longer for an attachment.
      if (/^\/[\w-]{1,64}$/.test(pathname)) {
        if (Buffer.byteLength(body) > 4096) return new Response("attachments not allowed", { status: 400 });
        got.ntfy = { title: headers.get("title"), message: body.trim() };
        return Response.json({ event: "message" });
      }
      // Slack takes JSON with a text, in which <…> is a link or a mention, and three characters are escaped.
      if (headers.get("content-type") !== "application/json") return new Response("invalid_payload", { status: 400 });
      const { text, ...rest } = JSON.parse(body);
      if (!text) return new Response("no_text", { status: 400 });
      const shown = text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
      got.slack = { ...rest, shown, commands: text.match(/<.*?>/g) };
      return new Response("ok");
    },
  });
  await using team = new Team().useClock();
  const recipes = [...readFileSync(`${repository}/docs/needs.md`, "utf8").matchAll(/```toml\n([^`]+)```/g)]
    .flatMap(([, toml = ""]) => (toml.includes("https://") ? toml : []))
    .map((toml) => `${toml.replace(/https:\/\/[^/]+/g, server.url.origin)}detail = true\n`);
  expect(recipes).toHaveLength(2);
  team.configure(recipes.join(""));
  const text = `echo "<!channel>" &amp; <http://a|b> \\ *bold* '@/etc/hosts' `;
  await ask(await working(team), text + "語".repeat(5000));
  team.skip("5m");
  await waitFor("both", () => got.ntfy && got.slack);
  const message = expect.stringContaining(`it needs a person's approval: Bash: ${text}語`);
  expect(got).toMatchObject({
    ntfy: { title: "Belay", message },
    slack: { shown: message, commands: null, mrkdwn: false, unfurl_links: false },
  });
});
