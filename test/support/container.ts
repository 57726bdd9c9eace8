import { readdirSync, readFileSync } from "node:fs";
import { join } from "shlex";
import type { Json, Running, StartOptions } from "./running.ts";
import type { Team } from "./team.ts";
import { waitFor } from "./wait.ts";

export const isRoot = process.getuid?.() === 0;

/** Runs what follows as the first process of a new PID namespace, as the hosts' sandboxes do. */
export const unshare = [
  ...["unshare", ...(isRoot ? [] : ["--user", "--map-root-user"])],
  ...["--pid", "--fork", "--mount-proc", "--kill-child"],
];

/**
 * A PID namespace with an init of its own, as a container has. Nothing in it can see or signal a process that the test
 * did not start, so a real `reap` is safe there. Every pid that goes in or comes out is the container's own.
 */
export class Container {
  private constructor(
    readonly team: Team,
    private readonly init: number,
  ) {}

  static async start(team: Team): Promise<Container> {
    const outer = team.spawn([...unshare, "setsid", "bash", "-c", "echo up; while :; do sleep 3600 & wait; done"]);
    await outer.waitForLines(1);
    const init = (await team.spawn(["ps", "-o", "pid=", "--ppid", String(outer.pid)]).done).stdout;
    return new Container(team, Number(init));
  }

  spawn(argv: string[], options: StartOptions = {}): Running {
    const user = isRoot ? [] : ["--user", "--preserve-credentials"];
    const enter = ["nsenter", "--target", String(this.init), ...user, "--pid", "--mount"];
    return this.team.spawn([...enter, "env", "-C", options.cwd ?? this.team.project, ...argv], options);
  }

  async shell(script: string, options?: StartOptions): Promise<string> {
    const { code, stdout, stderr } = await this.spawn(["bash", "-c", script], options).done;
    if (code !== 0) throw new Error(`${script.slice(0, 200)} gave ${code}: ${stderr}`);
    return stdout;
  }

  /** Starts a program that init then adopts, and gives its pid once it runs. */
  async detach(argv: string[], options?: StartOptions): Promise<number> {
    const script = `${join(argv)} >>${this.team.root}/detached.log 2>&1 & echo $!`;
    const pid = Number(await this.shell(script, options));
    await waitFor(`${argv[0]} to start`, () => this.argv(pid).length > 0 && !this.argv(pid).includes(script));
    return pid;
  }

  async reap(...flags: string[]): Promise<Json[]> {
    const { code, stderr, json } = await this.spawn([...this.team.command, "reap", "--json", ...flags]).done;
    if (code !== 0) throw new Error(`reap gave ${code}: ${stderr}`);
    return json;
  }

  #read(pid: number, file: string): string {
    try {
      return readFileSync(`/proc/${this.init}/root/proc/${pid}/${file}`, "utf8");
    } catch {
      return "";
    }
  }

  argv(pid: number): string[] {
    return this.#read(pid, "cmdline").split("\0").slice(0, -1);
  }

  state(pid: number): string | undefined {
    return /\) (\w) /.exec(this.#read(pid, "stat"))?.[1];
  }

  isRunning(pid: number): boolean {
    return /[^ZX]/.test(this.state(pid) ?? "");
  }

  pids(): number[] {
    return readdirSync(`/proc/${this.init}/root/proc`)
      .map(Number)
      .filter((pid) => pid > 0 && this.isRunning(pid));
  }

  async stop(pid: number): Promise<void> {
    await this.shell(`kill -STOP ${pid}`);
    await waitFor(`${pid} to stop`, () => this.state(pid) === "T");
  }

  async kill(pid: number): Promise<void> {
    await this.shell(`kill -KILL ${pid}`);
    await waitFor(`${pid} to die`, () => !this.isRunning(pid));
  }
}
