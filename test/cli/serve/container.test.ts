import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "shlex";
import type { Json, Running } from "../../support/running.ts";
import { bodies, receipt, StandIn } from "../../support/stand-in.ts";
import { executable, onDeno, repository } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { Served, startServed } from "./served.ts";

/** A Claude stand-in that has the system's programs and Belay's, and none of the hub's files or processes. */
class Box {
  readonly process: Running;

  constructor(team: Served, env: Record<string, string>, ...flags: string[]) {
    const readOnly = (path: string, inside = path) => ["--ro-bind-try", path, inside];
    const program = onDeno ? [repository, realpathSync(`${repository}/node_modules`)] : [executable];
    const argv = [
      ...["bwrap", "--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...["/usr", "/bin", "/lib", "/lib64", "/etc", ...program].flatMap((path) => readOnly(path)),
      ...readOnly(`${team.bin}/belay`, "/box/bin/belay"),
      ...readOnly(StandIn.program(team, "claude"), "/box/bin/claude"),
      ...["--dir", "/box/home", "--dir", "/box/shop", "--chdir", "/box/shop", ...flags, "/box/bin/claude"],
    ];
    const own = { HOME: "/box/home", PATH: "/box/bin:/usr/bin:/bin", DENO_DIR: "/tmp/deno", TMUX_TMPDIR: "/tmp" };
    this.process = team.spawn(argv, { env: { ...own, BELAY_TOKEN: team.tokens.bob, ...env }, input: null });
  }

  /** Runs a command, which must succeed, and gives what it printed. */
  async run(command: string): Promise<string> {
    const from = this.process.stdout.length;
    this.process.child.stdin?.write(`sh -c ${join([command])} </dev/null 2>&1; echo "ended with $?"\n`);
    const what = () => `${command}: ${this.process.stderr}`;
    const [, output = "", code] = await waitFor(what, () =>
      /^(.*)ended with (\d+)\n$/s.exec(this.process.stdout.slice(from)),
    );
    if (code !== "0") throw new Error(`${command} gave ${code}: ${output}`);
    return output;
  }

  /** Runs the line that setup installed for an event, and gives the text that it has for the model. */
  async fire(event: string, fields: Json = {}): Promise<string> {
    const settings = JSON.parse(
      await this.run("cat ~/.claude/settings.json 2>/dev/null || cat .claude/settings*.json"),
    );
    const input = { hook_event_name: event, session_id: "s1", cwd: "/box/shop", ...fields };
    const output = await this.run(
      `printf %s ${join([JSON.stringify(input)])} | { ${settings.hooks[event][0].hooks[0].command}; }`,
    );
    const reply = output ? JSON.parse(output) : {};
    return reply.hookSpecificOutput?.additionalContext ?? reply.reason ?? "";
  }
}

test("with no file in common, mail, setup, hooks and doctor work over TCP", async () => {
  await using team = await startServed();
  const box = new Box(team, { BELAY_URL: team.url }, "--share-net");
  await box.run(`test ! -e ${team.root}`);

  await box.run("belay hub join ops && belay send ana 'from the box'");
  expect(await team.inbox("ana")).toEqual(["from the box"]);
  await team.sendAll("ana", "ops", ["1", "2", "3"]);
  expect(bodies(await box.run("belay inbox --limit 1; belay watch --count 2"))).toEqual(["1", "2", "3"]);
  expect(await box.run("belay hub log ops --limit 1")).toEndWith("in ops: 3\n");

  await box.run("belay setup claude --mode turn");
  expect(await box.fire("SessionStart")).toContain("`bob`");
  const { id } = await team.send("ana", "bob", "for the agent");
  expect(bodies(await box.fire("UserPromptSubmit", { prompt: "go on" }))).toEqual(["for the agent"]);
  expect(await receipt(team, id)).toBe("delivered");
  expect(await team.member("bob")).toMatchObject({ rooms: ["dev", "ops", "shop"], activity: { state: "working" } });
  expect(await box.run("belay doctor")).toContain(team.url);
  expect(await box.run("find /box /tmp -name mail.db")).toBe("");

  await team.stop();
  const stop = JSON.stringify({ hook_event_name: "Stop", session_id: "s1", cwd: "/box/shop" });
  expect(await box.run(`echo '${stop}' | belay hook claude Stop >/dev/null`)).toContain("cannot reach the hub");
  expect(await box.run("! BELAY_RETRY_FOR=0 belay doctor")).toContain("cannot reach the hub");
});

test("with no network, an idle agent is woken through a mounted socket, across a restart of the server", async () => {
  await using team = await new Served().enrol();
  const folder = `${team.root}/far`;
  const serve = () => team.serve("--socket", `${folder}/hub.sock`);
  await serve();
  let received = "";
  const inbox = createServer((socket) =>
    socket.setEncoding("utf8").on("data", (text) => {
      received += text;
    }),
  );
  inbox.listen(`${folder}/claude.sock`).unref();
  const env = { BELAY_URL: "unix:///run/belay/hub.sock", CLAUDE_CODE_MESSAGING_SOCKET: "/run/belay/claude.sock" };
  const box = new Box(team, env, "--ro-bind", folder, "/run/belay");
  await box.run("belay setup claude --mode live");
  await box.fire("SessionStart");
  await team.waitListening("bob");

  await team.stop();
  const { id } = await team.send("ana", "bob", "wake up");
  await serve();
  await waitFor("the wake", () => received.endsWith("\n"));
  const prompt = JSON.parse(received).message.content;
  expect(bodies(prompt)).toEqual(["wake up"]);
  await box.fire("UserPromptSubmit", { prompt });
  expect(await receipt(team, id)).toBe("seen");
  await box.fire("SessionEnd");
  await team.waitListening("bob", false);
  inbox.close();
});
