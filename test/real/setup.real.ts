import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { idle } from "./delivery.ts";
import { realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const sendLine = /Send: `(.*) send NAME 'TEXT'(.*)`/;

function change(team: RealTeam, file: string, settings: object): void {
  team.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...settings }));
}

const awkward = `it's "so": 2>&1 Vec<T> &lt; $HOME \`id\` a\\b; (x) | y! that's all`;

/** Has the agent send with the very command and quoting that its rules give. */
async function sendByTheRules(team: RealTeam, host: (typeof realHosts)[number], body = awkward) {
  const agent = await team.launch(host);
  agent.model.next(({ text }) => {
    const [, belay, as] = sendLine.exec(text) ?? [];
    const apostrophe = /each ' of its own written as (\S+)\./.exec(text)?.[1] ?? "'";
    return { shell: `${belay} send ana '${body.replaceAll("'", apostrophe)}'${as}` };
  });
  const [, belay] = sendLine.exec((await agent.ask("say hello")).text) ?? [];
  await agent.waitForScreen("mock reply");
  return { agent, belay };
}

for (const host of realHosts) {
  testWith(host)(
    `after setup, ${host} sends unasked from an awkward path, and nothing else is let through`,
    async () => {
      await using team = new RealTeam([host]);
      team.env.BELAY_HOME = `${team.home}/it's my (state)`;
      if (host === "opencode")
        change(team, `${team.home}/.config/opencode/opencode.json`, { permission: { bash: "ask" } });
      // Codex runs commands in a login shell, which sets PATH anew.
      team.write(`${team.home}/.profile`, `PATH=${team.env.PATH}`);
      await team.ok(["hub", "join", "--as", "ana"]);
      await team.ok(["setup"]);
      // A stated limit: from a path with an apostrophe, Claude asks about a text with a dollar sign.
      const body = host === "claude" ? awkward.replace("$", "") : awkward;
      const { agent, belay } = await sendByTheRules(team, host, body);
      expect(await team.inbox("ana")).toEqual([body]);
      expect((await team.belay(["doctor", "--json"])).json.filter(({ check, fix }) => check === host && fix)).toEqual(
        host === "gemini" || host === "grok"
          ? []
          : [expect.objectContaining({ fix: expect.stringContaining("--unattended") })],
      );

      // Hints and the watchdog's line spell it plainly.
      agent.model.next({ shell: "belay inbox" }, { shell: "belay send ana plainly" });
      await agent.ask("now plainly");
      await agent.until("the plain command's mail", async () => (await team.inbox("ana")).includes("plainly"));
      await idle(agent);

      // It asks about nothing.
      if (host === "pi") return;
      // Qwen's own rules would let this through.
      const other = host === "qwen" ? `${belay} send ana "$(touch x)"` : `${belay} drain -- true`;
      agent.model.next({ shell: host === "codex" ? 'touch "$BELAY_HOME/bin/x"' : other });
      await agent.ask("now the other thing");
      await (host === "codex" ? agent.waitForRequest("Read-only file system") : agent.allow());
    },
  );
}

testWith("claude")("Claude Code sends from inside its own sandbox", async () => {
  await using team = new RealTeam(["claude"]);
  team.write(`${team.home}/.claude/settings.json`, JSON.stringify({ sandbox: { enabled: true } }));
  await team.ok(["hub", "join", "--as", "ana"]);
  await team.ok(["setup"]);
  const { agent, belay } = await sendByTheRules(team, "claude");
  expect(await team.inbox("ana")).toEqual([awkward]);
  const report = "it's done\n# A heading\n";
  agent.model.next({ shell: `${belay} send ana <<'EOF'\n${report}EOF` });
  expect((await agent.ask("report at length")).text).toContain("<<'EOF'");
  await agent.until("the report", async () => (await team.inbox("ana")).includes(report));
  await idle(agent);
  agent.model.next({ shell: `touch ${team.state}/bin/x` });
  await agent.ask("now the other thing");
  await agent.allow();
  await agent.waitForRequest("Read-only file system");
});

testWith("codex")("Codex reaches a remote hub, though its sandbox has no network", async () => {
  await using team = new RealTeam(["codex"]);
  const hub = { env: { BELAY_HOME: `${team.root}/hub`, BELAY_URL: undefined } };
  for (const name of ["ana", "bob"]) await team.ok(["hub", "join", "--as", name], hub);
  const [{ token }] = await team.json(["hub", "token", "bob"], hub);
  const server = team.start(["hub", "serve", "--port", "0", "--json"], hub);
  await server.waitForLines(1);
  Object.assign(team.env, { BELAY_URL: server.json[0].url, BELAY_TOKEN: token });
  await team.ok(["setup"]);
  await sendByTheRules(team, "codex");
  expect(await team.json(["inbox", "--as", "ana"], hub)).toMatchObject([{ from: "bob", body: awkward }]);
});

testWith("codex")("Codex is told that its sandbox is why it cannot look at a pane or open one", async () => {
  await using team = new RealTeam(["codex"]);
  await team.ok(["setup"]);
  const agent = await team.launch("codex");
  const belay = `${team.state}/bin/belay`;
  agent.model.next({ shell: `${belay} pane peek lead; ${belay} pane start lead --host codex` });
  await agent.ask("look at the lead");
  const { latest } = await agent.waitForRequest("belay: error");
  expect(latest.match(/belay: error.*/g)).toEqual(Array(2).fill(expect.stringContaining("but for its mail folder")));
});
