import { expect } from "bun:test";
import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { recorder, types } from "../drain/support/handlers.ts";
import { PaneTeam, screen } from "../support/panes.ts";
import { bodies, StandIn } from "../support/stand-in.ts";
import { waitFor } from "../support/wait.ts";

/** A team that runs the Belay at `PREFIX/bin/belay`, once there is one. */
export class Installed extends PaneTeam {
  /** Not in /tmp, where setup would copy the executable rather than link to it. */
  readonly prefix = realpathSync(mkdtempSync("/var/tmp/belay prefix-"));
  readonly program = `${this.prefix}/bin/belay`;
  override readonly command = [this.program];

  constructor() {
    super();
    rmSync(`${this.bin}/belay`);
    symlinkSync(this.program, `${this.bin}/belay`);
    this.env.PATH = `${this.prefix}/bin:${this.env.PATH}`;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    rmSync(this.prefix, { recursive: true });
  }
}

/** Runs the hook line that setup put in Claude's settings, and gives the mail that it hands over. */
export async function installedHook(agent: StandIn, event: string): Promise<string[]> {
  const settings = JSON.parse(readFileSync(`${agent.cwd}/.claude/settings.local.json`, "utf8"));
  const input = JSON.stringify(agent.input(event, { prompt: "go on" }));
  const { code, stdout } = await agent.run(settings.hooks[event][0].hooks[0].command, input);
  expect(code).toBe(0);
  return bodies(JSON.parse(stdout || "{}").hookSpecificOutput?.additionalContext ?? "");
}

/** Starts every kind of lasting process and sends mail all through `replace`. Each must then still do its job. */
export async function expectSafeReplacement(team: Installed, replace: () => Promise<unknown>): Promise<void> {
  team.configure(recorder());
  for (const name of ["bob", "cy", "dee"]) await team.ok(["hub", "join", "--as", name]);
  await team.ok(["setup", "claude", "--mode", "turn"]);
  const server = team.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  const [{ token }] = await team.json(["hub", "token", "cy"]);
  const remote = { env: { BELAY_URL: server.json[0].url, BELAY_TOKEN: token } };
  for (const name of ["bob", "cy"]) await team.ok(["hub", "join", "dev", "--as", name]);
  const watchers = [team.start(["watch", "--as", "bob", "--json"]), team.start(["watch", "--json"], remote)];
  const owner = team.spawn(["cat"], { input: null });
  const orphan = team.start(["watch", "--as", "dee", "--owner", String(owner.pid)]);
  const wrapper = team.start(["drain", "--", "cat"], { input: null });
  const args = ["--resume", crypto.randomUUID()];
  const pane = await team.agent("gemini", screen("gemini-idle"), { args });
  const daemon = team.start(["pane", "--daemon", "--json"], { env: { PANE_CHECK_INTERVAL: "300ms" } });
  await waitFor("the watchdog's first look", () => daemon.json.some(({ status }) => status === "IDLE"));
  for (const name of ["bob", "cy", "dee"]) await waitFor(name, async () => (await team.member(name)).listening);
  const agent = new StandIn(team, "claude", { env: { BELAY_AS: "eve" } });
  await installedHook(agent, "SessionStart");

  const accepted: string[] = [];
  let replacing = true;
  const replaced = replace().finally(() => {
    replacing = false;
  });
  for (let count = 0; replacing || accepted.length === 0; count++) {
    // For a moment there may be no file to run, and the sender is told so.
    const { code } = await team.shell(`belay send dev ${count} --as ana || { sleep 0.2; exit 1; }`);
    if (code === 0) accepted.push(String(count));
  }
  await replaced;
  await team.send("ana", "dev", "after");
  for (const watcher of watchers) {
    await watcher.waitForLines(accepted.length + 1);
    expect(watcher.json.map(({ body }) => body)).toEqual([...accepted, "after"]);
  }

  await team.send("ana", "eve", "for the agent");
  expect(await installedHook(agent, "UserPromptSubmit")).toEqual(["for the agent"]);

  await team.crash(pane);
  const acted = await waitFor("the watchdog to act", () => daemon.json.find(({ action }) => action));
  expect(acted).toMatchObject({ action: "restarted" });
  await waitFor("the agent to be back", () => pane.starts.length === 2);

  orphan.kill("SIGSTOP");
  owner.kill();
  await owner.done;
  expect(await team.json(["reap", "--dry-run"])).toContainEqual(
    expect.objectContaining({ pid: orphan.pid, action: "would-reap" }),
  );

  const before = types(team).length;
  wrapper.child.stdin?.end();
  expect((await wrapper.done).code).toBe(0);
  expect(types(team).slice(before)).toContain("server.instance.disposed");
}
