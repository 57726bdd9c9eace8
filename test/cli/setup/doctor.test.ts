import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { Collector } from "../../drain/support/collector.ts";
import { isRunning } from "../../support/running.ts";
import { StandIn } from "../../support/stand-in.ts";
import { startTeam, Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { read } from "./support.ts";

/** Each fault as a line, once the exit code has been checked against them. */
async function faults(team: Team, env?: Record<string, string>): Promise<string[]> {
  const { code, json } = await team.belay(["doctor", "--json"], { env });
  const found = json.filter(({ status }) => status === "fault");
  expect(code).toBe(found.length > 0 ? 1 : 0);
  // Other tests' orphans are in the same process table.
  const own = found.filter(({ check, detail }) => check !== "orphans" || detail.includes(team.root.slice(-6)));
  return own.map(({ check, detail, fix }) => `${check}: ${detail} -> ${fix}`);
}

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a lost hook, grant or program is a fault that its fix mends", async () => {
  await using team = new Team();
  expect(await faults(team)).toEqual([]);
  StandIn.program(team, "codex");
  expect(await faults(team)).toEqual(matching(/codex: installed, but not set up.* -> belay setup$/));
  await team.ok(["setup"]);
  expect(await faults(team)).toEqual([]);
  expect((await team.belay(["doctor"])).stdout).toMatch(/Hooks need review.*belay setup codex --unattended/s);

  const hooks = `${team.home}/.codex/hooks.json`;
  team.write(hooks, read(hooks).replace('"Stop"', '"Other"'));
  team.write(`${team.home}/.codex/config.toml`, "");
  rmSync(`${team.state}/bin/belay`);
  expect(await faults(team)).toEqual(
    matching(/bin\/belay, which is missing/, /hooks.json .* -> belay setup codex/, /config.toml .*sandbox grant/),
  );
  await team.ok(["setup", "codex"]);
  expect(await faults(team)).toEqual([]);
});

test("a host that is older than Belay supports gets a note, and no other does", async () => {
  await using team = new Team();
  const says = { claude: "2.1.99 (Claude Code)", codex: "codex-cli 0.1000.0", gemini: "no version", opencode: "0.1.0" };
  for (const [host, text] of Object.entries(says))
    team.write(`${team.bin}/${host}`, `#!/bin/sh\necho '${text}'`, 0o755);
  await team.ok(["setup", "claude", "codex", "gemini"]);
  const { json } = await team.belay(["doctor", "--json"]);
  expect(json.filter(({ check }) => check === "versions")).toMatchObject([
    { status: "note", detail: expect.stringMatching(/claude is 2\.1\.99, older than 2\.1\.358/) },
  ]);
});

test("a belay on PATH that an agent could overwrite gets a note, since hosts run it unasked", async () => {
  await using team = new Team();
  const own = team.write(`${team.project}/tools/belay`, "#!/bin/sh\n", 0o755);
  mkdirSync(`${team.root}/linked`);
  symlinkSync(own, `${team.root}/linked/belay`);
  const says = async (words: string, first: string) => {
    const { stdout } = await team.belay(words.split(" "), { env: { PATH: `${first}:${team.env.PATH}` } });
    return stdout.includes("an agent here could overwrite");
  };
  expect(await says("setup claude", "tools")).toBe(true);
  expect(await says("doctor", `${team.root}/linked`)).toBe(true);
  expect(await says("doctor", `${team.state}/bin:tools`)).toBe(false);
});

test("a host's own setting that defeats the hooks or the grant is named", async () => {
  await using team = new Team();
  team.write(".claude/settings.local.json", '{ // mine\n"disableAllHooks": true }');
  team.write(`${team.home}/.codex/config.toml`, 'default_permissions = "mine"\n');
  team.write(`${team.home}/.gemini/settings.json`, '{"hooksConfig": {"enabled": false}}');
  await team.ok(["setup", "claude", "codex", "gemini"]);
  expect(await faults(team)).toEqual(
    matching(
      /has comments/,
      /remove disableAllHooks/,
      /"write" to \[permissions.mine.filesystem\]/,
      /hooksConfig.enabled/,
    ),
  );
});

test("a session that nothing would wake is a fault, with the reason that its watcher ended", async () => {
  await using team = new Team();
  await team.ok(["setup", "claude", "--mode", "monitor"]);
  const agent = await new StandIn(team, "claude").warm();
  await agent.run("belay watch --host claude >/dev/null 2>&1");
  expect((await team.belay(["doctor"])).stdout).toMatch(/^note +exits .*watcher ended .*\/dev\/null/m);
  await agent.run("belay watch --host claude --timeout 1ms");
  expect(await faults(team)).toEqual(matching(/project-claude .*nothing is listening.*watcher ended .*relaunch/));
  void agent.run("belay watch --host claude").catch(() => {});
  await waitFor("the stream to listen", async () => (await team.member("project-claude")).listening);
  expect(await faults(team)).toEqual([]);
});

test("an orphan is a fault, and is left running", async () => {
  await using team = new Team();
  const name = `w${team.root.slice(-6)}`;
  const owner = team.spawn(["sleep", "600"]);
  const watcher = team.start(["watch", "--as", name, "--owner", String(owner.pid)]);
  await waitFor("the watcher to listen", async () => (await team.member(name))?.listening);
  watcher.kill("SIGSTOP");
  owner.kill("SIGKILL");
  await owner.done;
  expect(await faults(team)).toEqual(matching(new RegExp(`watcher ${watcher.pid} .* -> belay reap$`)));
  expect(watcher.code).toBeUndefined();
});

test("old mail and a failed hook are faults", async () => {
  await using team = (await startTeam(["ana", "bob"])).useClock();
  await team.send("ana", "bob", "hello");
  expect(await faults(team)).toEqual([]);
  team.skip("2h");
  await team.ok(["setup", "gemini"]);
  await team.ok(["hook", "gemini", "BeforeAgent"], { input: "not JSON" });
  expect(await faults(team)).toEqual(
    matching(/^hooks: hook gemini BeforeAgent failed/, /^unread: bob has 1 unread .*2h ago/),
  );
});

test("a damaged store or an absent hub is one fault, and the other checks still run [Deno too]", async () => {
  await using team = await startTeam(["ana"]);
  const away = { BELAY_URL: `unix://${team.root}/nothing.sock`, BELAY_TOKEN: "made-up" };
  expect(await faults(team, away)).toEqual(matching(/^store: .*nothing.sock/));
  team.write(`${team.state}/mail/mail.db`, "not a database, but long enough to be taken for one".repeat(20));
  expect(await faults(team)).toEqual(matching(/^store: .*damaged.* -> it was left untouched/));
  expect((await team.belay(["doctor"])).stdout).toMatch(/^ok +telemetry/m);
});

test("an idle session is judged by the settings as they are now", async () => {
  await using team = new Team();
  await team.ok(["setup", "claude"]);
  await new StandIn(team, "claude", { args: ["--dangerously-skip-permissions"] }).warm();
  expect(await faults(team)).toEqual([]);
  await team.ok(["setup", "claude", "--unattended"]);
  expect(await faults(team)).toEqual(matching(/nothing is listening.* -> give it any prompt.*--mode turn$/));
  await team.ok(["setup", "claude", "--mode", "turn"]);
  expect(await faults(team)).toEqual([]);
  await team.ok(["setup", "--remove"]);
  expect((await team.belay(["doctor"])).stdout).toMatch(/^note +listeners +project-claude gets no mail/m);
});

test("telemetry on its way is no fault, and what a killed sender left is one until it is drained", async () => {
  await using team = new Team();
  using collector = new Collector();
  collector.answer = () => new Promise(() => {});
  const turn = "belay drain emit turn.started; belay drain emit session.idle; sleep 600";
  const wrapper = team.start(["drain", "--", "sh", "-c", turn], { env: collector.env });
  await waitFor("the export to start", () => collector.requests.length > 0);
  expect(await faults(team)).toEqual([]);
  wrapper.kill("SIGKILL");
  await waitFor("the wrapper to end", () => !isRunning(wrapper.pid));
  expect(await faults(team)).toEqual(matching(/^telemetry: 1 telemetry request waits.*belay drain$/));
  collector.answer = () => undefined;
  await team.ok(["drain"], { env: collector.env });
  expect(await faults(team)).toEqual([]);
});

test("a watchdog that was killed is a fault until another runs", async () => {
  await using team = new Team();
  await team.shell("tmux -f /dev/null new-session -d 'sleep 600'");
  const running = async () => /^ok +watchdog +1 watchdog running/m.test((await team.belay(["doctor"])).stdout);
  const first = team.start(["pane", "--daemon"]);
  await waitFor("the watchdog to check", running);
  first.kill("SIGKILL");
  await first.done;
  expect(await faults(team)).toEqual(matching(/^watchdog: .*has died.* -> start it: belay pane --daemon$/));
  team.start(["pane", "--daemon"]);
  await waitFor("the next watchdog to check", running);
});
