/** A state folder that the release wrote opens whole in today's Belay. */
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { Collector } from "../drain/support/collector.ts";
import { screen } from "../support/panes.ts";
import type { Json } from "../support/running.ts";
import { bodies } from "../support/stand-in.ts";
import { Hooks } from "./agents.ts";
import { type Belay, bodiesOf, startWith } from "./team.ts";

const hosts = ["claude", "codex", "gemini", "opencode", "grok", "hermes"] as const;

test("mail in every state, rooms, threads, keys and the search index are as the release left them", async () => {
  await using team = await startWith("released");
  const { released, today } = team;
  for (const name of ["ana", "bob", "cy", "gone"]) await released.join(name, "dev");
  await released.json(["hub", "notify", "mentions", "dev", "--as", "cy"]);
  const agent = await (await Hooks.setUp(released, "claude", "turn")).agent().warm();
  const seen = await released.send("ana", "project-claude", "seen by an agent");
  await agent.turn();
  await agent.turn();
  const taken = await released.send("ana", "bob", "the parser is taken");
  const requeued = await released.send("gone", "bob", "requeued");
  await released.inbox("bob");
  await released.json(["hub", "requeue", requeued.id, "--as", "bob"]);
  const odd = 'é "quoted" \\ \r\n🧗\u001b[0m '.repeat(5000);
  const keyed = await released.send("ana", "bob", odd, "--key", "once");
  const post = await released.send("ana", "dev", "who broke the parser?");
  await released.send("bob", "dev", "@cy did", "--reply-to", post.id);
  await released.json(["hub", "remove", "gone", "--force"]);
  // The first search builds the index, and what is sent after it is left for today's Belay to add.
  await released.json(["hub", "log", "--search", "parser"]);
  await released.send("cy", "pat", "the parser is mended");

  const look = async (belay: Belay) => {
    const log = await belay.json(["hub", "log"]);
    const shown = [];
    for (const { id } of log) shown.push(...(await belay.json(["hub", "show", id])));
    const members = (await belay.json(["hub", "who"])).map(({ name, human, unread, oldestUnreadAt, rooms }) => ({
      name,
      human,
      unread,
      oldestUnreadAt,
      rooms,
    }));
    const thread = await belay.json(["hub", "log", "--thread", post.id]);
    return { log, shown, members, thread, rooms: await belay.json(["hub", "rooms"]) };
  };
  const before = await look(released);
  expect(before.log).toHaveLength(7);
  expect(await Promise.all([seen, taken, keyed].map(({ id }) => released.receipt(id)))).toEqual([
    "seen",
    "delivered",
    "pending",
  ]);

  await team.upgrade();
  expect(await look(today)).toMatchObject(before);
  expect(bodiesOf(await today.json(["hub", "log", "--search", "parser"]))).toEqual([
    "the parser is taken",
    "who broke the parser?",
    "the parser is mended",
  ]);
  expect((await today.send("ana", "bob", odd, "--key", "once")).id).toBe(keyed.id);
  await today.send("ana", "dev", "not for cy");
  expect(await today.inbox("bob")).toEqual(["requeued", odd, "who broke the parser?", "not for cy"]);
  expect(await today.inbox("cy")).toEqual(["@cy did"]);
});

test("a token still speaks for its name, and one that was ended stays so", async () => {
  await using team = await startWith("released");
  const { released, today } = team;
  const tokens = [];
  for (const name of ["ana", "revoked", "removed"]) {
    await released.join(name);
    tokens.push(await released.token(name));
  }
  await released.json(["hub", "token", "revoked", "--revoke"]);
  await released.json(["hub", "remove", "removed"]);

  await team.upgrade();
  await today.join("removed");
  const [{ url }] = (await today.up(["hub", "serve", "--port", "0"])).json;
  const answers = await Promise.all(
    tokens.map((token) => fetch(`${url}/v1/me`, { headers: { authorization: `Bearer ${token}` } })),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 401, 401]);
  expect(await answers[0]?.json()).toMatchObject({ name: "ana" });
  // It stays a member's.
  const headers = { authorization: `Bearer ${tokens[0]}` };
  expect((await fetch(`${url}/v1/agents/ana/stop`, { method: "POST", headers })).status).toBe(403);
});

test.each([...hosts])(
  "a session of %s gets its mail by the installed lines, before and after a new setup",
  async (host) => {
    await using team = await startWith("released");
    const { installed } = team;
    const name = `project-${host}`;
    const agent = await (await Hooks.setUp(installed, host, "turn")).agent().warm();
    await installed.send("pat", name, "before");

    await team.upgrade();
    await installed.send("pat", name, "after");
    expect(await agent.turn()).toEqual(["before", "after"]);
    expect(await agent.name()).toBe(name);

    await installed.json(["setup", host]);
    await installed.send("pat", name, "renewed");
    expect(await agent.turn()).toEqual(["renewed"]);
    expect(await agent.turn()).toEqual([]);
    const findings = (await installed.run(["doctor", "--json"])).json;
    expect(findings.filter(({ status }) => status === "fault")).toEqual([]);
    expect(findings).toContainEqual(expect.objectContaining({ check: host, status: "ok" }));
  },
);

test("a marker that was awaited is still seen, unseen mail comes again, and a resumed session keeps its name", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  const hooks = await Hooks.setUp(installed, "claude", "turn");
  const heeding = await hooks.agent().warm();
  const deaf = await hooks.agent({ env: { BELAY_AS: "builder" } }).warm();
  deaf.records = false;
  const heard = await installed.send("pat", "project-claude", "heard");
  const unheard = await installed.send("pat", "builder", "unheard");
  for (const agent of [heeding, deaf]) await agent.prompt();
  for (const { id } of [heard, unheard]) expect(await installed.receipt(id)).toBe("delivered");

  await team.upgrade();
  await installed.json(["setup", "claude"]);
  await heeding.fire("stop");
  expect(await installed.receipt(heard.id)).toBe("seen");
  await deaf.kill();
  const resumed = hooks.agent({ id: deaf.id, args: ["--resume", deaf.id] });
  const atStart = bodies(await resumed.fire("start", { source: "resume" }));
  expect([...atStart, ...(await resumed.turn())]).toEqual(["unheard"]);
  expect(await resumed.name()).toBe("builder");
});

test("setup --remove gives back the bytes that the release's setup found", async () => {
  await using team = await startWith("released");
  const originals = {
    [`${team.project}/.claude/settings.local.json`]: '{\r\n\t"model": "opus"\r\n}',
    [`${team.home}/.codex/config.toml`]: '# mine\nmodel = "o3"',
  };
  for (const [file, text] of Object.entries(originals)) team.write(file, text);
  const changes = (await team.released.json(["setup", ...hosts])).flatMap(({ changes }) => changes);
  const created: string[] = changes
    .filter(({ action, path }: Json) => action === "create" && !path.startsWith(team.state))
    .map(({ path }: Json) => path);
  expect(created).not.toBeEmpty();

  await team.upgrade();
  await team.today.json(["setup", "--remove"]);
  for (const [file, text] of Object.entries(originals)) expect(readFileSync(file, "utf8")).toBe(text);
  expect(created.filter(existsSync)).toEqual([]);
});

test("an agent that only the release saw alive is restarted as it was started, and its restarts still count", async () => {
  await using team = await startWith("released");
  const conversation = crypto.randomUUID();
  const args = ["--model", "a b;", "--resume", conversation];
  const agent = await team.agent("claude", screen("claude-idle"), { args, name: "ana" });
  await team.installed.json(["pane"]);
  await team.crash(agent);
  expect(await team.installed.json(["pane"])).toMatchObject([{ action: "restarted", restarts: 1 }]);
  await team.installed.json(["pane"]);
  await team.crash(agent);

  await team.upgrade();
  expect(await team.today.json(["pane"])).toMatchObject([{ name: "ana", action: "restarted", restarts: 2 }]);
  expect(agent.starts).toHaveLength(3);
  expect(agent.starts[2]).toMatchObject({ cwd: team.project, secret: "it's $here", name: "ana" });
  expect(agent.starts[2]?.args.slice(0, args.length)).toEqual(args);
});

test("spooled telemetry is sent, and so is the turn of an agent that died before the upgrade", async () => {
  await using team = await startWith("released");
  using collector = new Collector();
  const [released, today] = [team.released.with(collector.env), team.today.with(collector.env)];
  collector.answer = () => new Response(null, { status: 503 });
  const owner = team.spawn(["sleep", "600"]);
  await released.json(["drain", "emit", "turn.started", "--session", "open", "--owner", String(owner.pid)]);
  await released.run([
    "drain",
    "--deadline",
    "1",
    "--",
    "belay",
    "drain",
    "emit",
    "turn.started",
    "--session",
    "spooled",
  ]);
  expect((await released.run(["drain", "--deadline", "1", "--json"])).json).toMatchObject([{ waiting: 1 }]);
  owner.kill("SIGKILL");
  await owner.done;

  await team.upgrade();
  collector.answer = () => undefined;
  expect(await today.json(["drain", "--deadline", "40"])).toMatchObject([{ waiting: 0, dropped: 0 }]);
  expect(collector.turns.map(({ attributes }) => attributes["session.id"]).sort()).toEqual(["open", "spooled"]);
});
