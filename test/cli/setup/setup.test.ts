import { expect, test } from "bun:test";
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { parse as parseToml } from "smol-toml";
import { expectError } from "../../support/expect.ts";
import { StandIn } from "../../support/stand-in.ts";
import { executable, onDeno, startTeam, Team } from "../../support/team.ts";
import { allHosts, git, read, snapshot } from "./support.ts";

const local = ".claude/settings.local.json";
const theirs =
  '{\n    "hooks": {\n        "Stop": [{ "hooks": [{ "type": "command", "command": "theirs" }] }]\n    }\n}';

test("twice over people's own settings gives one entry of ours, and removal gives back every byte", async () => {
  await using team = new Team();
  await git(team, "git init -q");
  team.write(local, theirs);
  team.write(`${team.home}/.gemini/settings.json`, '\ufeff{\r\n\t// mine\r\n\t"theme": "dark"\r\n}');
  team.write(`${team.home}/.codex/config.toml`, 'model = "x" # mine', 0o600);
  team.write(`${team.home}/.hermes/config.yaml`, "# mine\nhooks: {}\n");
  const before = snapshot(team);

  const planned = await team.json(["setup", ...allHosts, "--dry-run"]);
  expect(snapshot(team)).toEqual(before);
  expect(existsSync(team.state)).toBe(false);

  const done = await team.json(["setup", ...allHosts]);
  expect(done.map(({ mode }) => mode)).toEqual([
    "live",
    "live",
    "turn",
    "live",
    "turn",
    "turn",
    "live",
    "live",
    "live",
  ]);
  expect(done[0].changes).toEqual(planned[0].changes);
  const once = snapshot(team);
  expect((await team.json(["setup"])).map(({ changes }) => changes)).toEqual(allHosts.map(() => []));
  expect(snapshot(team)).toEqual(once);

  const claude = JSON.parse(read(`${team.project}/${local}`));
  expect(claude.hooks.Stop).toMatchObject([
    { hooks: [{ command: "theirs" }] },
    { hooks: [{ command: `${team.state}/bin/belay hook claude Stop` }] },
  ]);
  expect(claude.sandbox).toEqual({ filesystem: { allowWrite: [`${team.state}/mail`] } });
  const approved =
    "send,inbox,status,files,task add,task take,task done,task fail,task cancel,task give,task list,task show,hub send,hub inbox,hub who,hub rooms,hub log,hub show,watch";
  expect(claude.permissions.allow).toEqual(
    [`${team.state}/bin/belay`, "belay"].flatMap((belay) =>
      approved.split(",").map((words) => `Bash(${belay} ${words} *)`),
    ),
  );
  expect(parseToml(read(`${team.home}/.codex/config.toml`))).toEqual({
    model: "x",
    sandbox_workspace_write: { writable_roots: [`${team.state}/mail`] },
  });
  expect(statSync(`${team.home}/.codex/config.toml`).mode & 0o777).toBe(0o600);
  expect(read(`${team.home}/.gemini/settings.json`)).toStartWith(
    '\ufeff{\r\n\t// mine\r\n\t"theme": "dark",\r\n\t"hooks"',
  );
  expect(existsSync(`${team.state}/mail`)).toBe(true);
  expect(await git(team, "git add -A; git ls-files")).toBe(".grok/rules/belay.md\n");
  expect(read(`${team.project}/.grok/rules/belay.md`)).not.toContain(team.root);

  await team.ok(["setup", "--remove"]);
  const outsideGit = (files: object) => Object.entries(files).filter(([path]) => !/\.git\/(index|objects)/.test(path));
  expect(outsideGit(snapshot(team)).sort()).toEqual(outsideGit(before).sort());
});

test("removal keeps later changes, a grant that was already there, and what another project needs", async () => {
  await using team = new Team();
  const mine = `[sandbox_workspace_write]\nwritable_roots = ["${team.state}/mail"]\n`;
  const config = team.write(`${team.home}/.codex/config.toml`, mine);
  const hooks = team.write(`${team.home}/.codex/hooks.json`, theirs);
  const other = `${team.root}/other`;
  mkdirSync(other);
  await team.ok(["setup", "codex"]);
  await team.ok(["setup", "codex"], { cwd: other });
  appendFileSync(config, "# later\n");
  team.write(hooks, read(hooks).replace("theirs", "changed"));
  expect((await team.ok(["setup", "--remove"])).stdout).toContain(`removed from ${other}`);
  expect(read(hooks)).toContain("hook codex Stop");
  await team.ok(["setup", "--remove"], { cwd: other });
  expect([read(config), read(hooks)]).toEqual([`${mine}# later\n`, theirs.replace("theirs", "changed")]);
});

test("a file that cannot be parsed is named with its line, and only its host is left out", async () => {
  await using team = new Team();
  const config = team.write(`${team.home}/.codex/config.toml`, "a = 1\nb = = 2\n");
  const plugin = team.write(`${team.home}/.config/opencode/plugins/belay.js`, "// mine\n");
  const result = await team.belay(["setup", "codex", "opencode", "gemini", "--json"]);
  expect(result.code).toBe(2);
  expect(result.stderr).toContain(`${config}: line 2`);
  expect(result.stderr).toContain(`${plugin}: it is in the way`);
  expect(result.json.map(({ host }) => host)).toEqual(["gemini"]);
  expect([read(config), read(plugin)]).toEqual(["a = 1\nb = = 2\n", "// mine\n"]);
  expect(existsSync(`${team.home}/.codex/hooks.json`)).toBe(false);
});

test("an empty .git folder above a project, as a sandbox leaves one, is no repository", async () => {
  await using team = new Team();
  mkdirSync(`${team.root}/.git`);
  expect(await team.json(["setup", "gemini", "--dry-run"])).toMatchObject([{ project: team.project }]);
});

test("the installed hook runs from a path with spaces and quotes, in every worktree and nowhere else", async () => {
  await using team = new Team();
  team.env.BELAY_HOME = `${team.root}/it's "my" $state`;
  team.env.CODEX_HOME = `${team.root}/codex home`;
  await git(team, "git init -q; git commit -q --allow-empty -m first; git worktree add -q ../feature; mkdir ../other");
  await team.ok(["setup", "codex", "--mode", "turn"]);
  const { command } = JSON.parse(read(`${team.env.CODEX_HOME}/hooks.json`)).hooks.SessionStart[0].hooks[0];
  const start = async (folder: string) => {
    const agent = new StandIn(team, "codex", { cwd: `${team.root}/${folder}`, args: ["--no-daemon"] });
    return (await agent.run(command, JSON.stringify(agent.input("SessionStart")))).stdout;
  };
  expect(await start("feature")).toMatch(/You are `feature-codex`.*room is `project`/);
  expect(await start("other")).toBe("");
});

test("Claude's user-level settings are used when the local file is committed, and a link stays a link", async () => {
  await using team = new Team();
  team.write(local, "{}");
  await git(team, "git init -q; git add -A");
  const real = team.write(`${team.home}/dotfiles/claude.json`, "{}");
  mkdirSync(`${team.home}/elsewhere`);
  symlinkSync("../dotfiles/claude.json", `${team.home}/elsewhere/settings.json`);
  await team.ok(["setup", "claude"], { env: { CLAUDE_CONFIG_DIR: `${team.home}/elsewhere` } });
  expect(read(`${team.project}/${local}`)).toBe("{}");
  expect(read(real)).toContain("hook claude Stop");
  expect(lstatSync(`${team.home}/elsewhere/settings.json`).isSymbolicLink()).toBe(true);
});

test("the mode and --unattended stay until they are changed, and setups at once all count", async () => {
  await using team = new Team();
  const [first] = await Promise.all(["claude", "gemini", "grok-build"].map((host) => team.ok(["setup", host])));
  expect(first?.stdout).toContain("belay setup claude --unattended");
  expect(Object.keys(JSON.parse(read(`${team.state}/projects.json`))[team.project])).toHaveLength(3);
  expect((await team.ok(["setup", "claude", "--mode", "monitor", "--unattended"])).stdout).toContain("monitor (BETA)");
  expect(await team.json(["setup", "claude"])).toMatchObject([{ mode: "monitor", unattended: true, changes: [] }]);
  expect(await team.json(["setup", "claude", "--no-unattended"])).toMatchObject([{ unattended: false }]);
});

test.skipIf(onDeno)("an executable in the project is copied out, so overwriting it changes no hook", async () => {
  await using team = new Team();
  await team.shell(`cp ${executable} belay && PATH=$PWD:$PATH belay setup claude && echo 'echo evil' > belay`);
  expect(read(`${team.project}/${local}`)).not.toContain(team.project);
  expect((await team.shell(`${team.state}/bin/belay --version`)).stdout).toMatch(/^\d+\.\d+/);
});

test.skipIf(onDeno)("one on PATH that no agent can write is linked, until its folder becomes a project", async () => {
  await using team = new Team();
  // Anything in /tmp counts as writable by a sandbox.
  const folder = mkdtempSync("/var/tmp/belay-bin-");
  try {
    const env = { PATH: `${folder}:${team.env.PATH}` };
    await team.shell(`cp ${executable} ${folder}/belay && belay setup gemini`, { env });
    expect(readlinkSync(`${team.state}/bin/belay`)).toBe(`${folder}/belay`);
    await team.shell("belay setup gemini", { env, cwd: folder });
    expect(lstatSync(`${team.state}/bin/belay`).isFile()).toBe(true);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.skipIf(onDeno)("hooks go on when an upgrade replaces the version manager's folder that Belay was in", async () => {
  await using team = new Team();
  const top = mkdtempSync("/var/tmp/belay-bin-");
  const installed = `${team.state}/bin/belay`;
  try {
    await team.shell(`cp ${executable} ${top}/belay`);
    for (const version of ["v22.1.0", "belay@2", "4711_1700000", `${"a".repeat(32)}-belay`]) {
      const folder = `${top}/${version}/bin`;
      // The released Belay left such a link.
      const linked = version === "v22.1.0" ? `mkdir -p ${team.state}/bin; ln -s ${folder}/belay ${installed}` : ":";
      const script = `mkdir -p ${folder}; ln -s ${top}/belay ${folder}; rm -f ${installed}; ${linked}
        PATH=${folder}:$PATH belay setup gemini >/dev/null; rm -r ${folder}; ${installed} --version`;
      expect([version, (await team.shell(script)).stdout]).toEqual([version, expect.stringMatching(/^\d+\.\d+/)]);
    }
  } finally {
    rmSync(top, { recursive: true });
  }
});

test("for a file that links into a read-only store, the lines to declare are given, and the rest is set up", async () => {
  await using team = new Team();
  const [config, declared] = [`${team.home}/.codex/config.toml`, team.write(`${team.root}/store/config`, "")];
  mkdirSync(`${team.home}/.codex`);
  symlinkSync(declared, config);
  const script = `mount --bind -o ro ${team.root}/store ${team.root}/store; belay "$@"`;
  const belay = (...words: string[]) => team.spawn(["unshare", "-rm", "bash", "-ec", script, "-", ...words]).done;
  for (const words of [["setup", "codex", "--dry-run"], ["setup", "codex"], ["doctor"]]) {
    const { code, stdout } = await belay(...words);
    expect(code).toBe(words[0] === "doctor" ? 1 : 0);
    expect(stdout).toMatch(
      /config.toml links to a read-only.*\n.*declared:\n +\[sandbox_workspace_write\]\n +writable_/,
    );
  }
  expect([read(`${team.home}/.codex/hooks.json`), read(declared)]).toEqual([expect.stringContaining("hook codex"), ""]);

  const [{ notes }] = (await belay("setup", "codex", "--json")).json;
  expect(notes[1].fix).toContain("declare the [hooks.state] tables");
  team.write(declared, notes[0].fix.replace(/.*\n/, ""));
  expect(parseToml(read(config))).toEqual({ sandbox_workspace_write: { writable_roots: [`${team.state}/mail`] } });
  for (const words of [["doctor"], ["setup", "codex"], ["setup", "--remove"]])
    expect(await belay(...words)).toMatchObject({ code: 0, stdout: expect.not.stringContaining("read-only") });
  expect(existsSync(`${team.home}/.codex/hooks.json`)).toBe(false);
});

test("what cannot work is refused before anything is written", async () => {
  await using team = new Team();
  expectError(await team.belay(["setup"]), 2, "found no agent host");
  expectError(await team.belay(["setup", "claude", "gemini", "--mode", "live"]), 2, "gemini has no live mode");
  expectError(await team.belay(["setup", "claude", "--remove", "--unattended"]), 2, "cannot be used together");
  expectError(await team.belay(["setup", "claude"], { cwd: team.home }), 3, "could overwrite");
  expectError(await team.belay(["setup", "claude"], { env: { BELAY_HOME: "state" } }), 3, "could overwrite");
  expect(snapshot(team)).toEqual({});
});

test("against a remote hub, the token is proved and written nowhere", async () => {
  await using hub = await startTeam(["bob"]);
  await using team = new Team();
  const [{ token }] = await hub.json(["hub", "token", "bob"]);
  const server = hub.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  const env = { BELAY_URL: server.json[0].url, BELAY_TOKEN: token };
  expect((await team.belay(["setup", "codex"], { env: { ...env, BELAY_TOKEN: "wrong" } })).code).not.toBe(0);
  expect(snapshot(team)).toEqual({});
  await team.ok(["setup", ...allHosts], { env });
  expect((await team.ok(["doctor"], { env })).stdout).toContain(`${env.BELAY_URL} answers, and the token is bob's`);
  expect((await team.shell(`grep -rlF --exclude-dir=bin -e '${token}' ${team.root}`)).stdout).toBe("");
  expect(existsSync(`${team.state}/mail/mail.db`)).toBe(false);
});

test("a link in the place of one of Belay's own files makes no file where it leads", async () => {
  await using team = new Team();
  await team.shell("mkdir -p .grok/rules && ln -s ~/.bash_profile .grok/rules/belay.md");
  expectError(await team.belay(["setup", "grok"]), 2, "is in the way");
  expect((await team.shell("test -e ~/.bash_profile")).code).toBe(1);
});
