import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const sendLine = /Send: `(.*) send NAME 'TEXT'(.*)`/;

function change(team: RealTeam, file: string, settings: object): void {
  team.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...settings }));
}

/** Has the agent send with the very command that its rules give. */
async function sendByTheRules(team: RealTeam, host: (typeof realHosts)[number]) {
  const agent = await team.launch(host);
  agent.model.next(({ text }) => {
    const [, belay, as] = sendLine.exec(text) ?? [];
    return { shell: `${belay} send ana 'it works'${as}` };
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
      await team.ok(["hub", "join", "--as", "ana"]);
      await team.ok(["setup"]);
      const { agent, belay } = await sendByTheRules(team, host);
      expect(await team.inbox("ana")).toEqual(["it works"]);
      expect((await team.belay(["doctor", "--json"])).json.filter(({ check, fix }) => check === host && fix)).toEqual(
        host === "gemini" || host === "grok"
          ? []
          : [expect.objectContaining({ fix: expect.stringContaining("--unattended") })],
      );

      agent.model.next({ shell: host === "codex" ? 'touch "$BELAY_HOME/bin/x"' : `${belay} drain -- true` });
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
  const { agent } = await sendByTheRules(team, "claude");
  expect(await team.inbox("ana")).toEqual(["it works"]);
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
  expect(await team.json(["inbox", "--as", "ana"], hub)).toMatchObject([{ from: "bob", body: "it works" }]);
});
