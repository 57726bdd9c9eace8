import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import ms, { type StringValue } from "ms";
import { join as shellJoin } from "shlex";
import { isRunning, type Json, Running, type StartOptions } from "./running.ts";
import { waitFor } from "./wait.ts";

export const repository = resolve(import.meta.dir, "../..");

/** `BELAY_TEST_RUNTIME=deno` runs the command-line tests on Deno instead of the executable. */
export const onDeno = process.env.BELAY_TEST_RUNTIME === "deno";
/** `BELAY_TEST_RUNTIME=darwin` runs them on the model of macOS in `darwin/`. */
export const onDarwin = process.env.BELAY_TEST_RUNTIME === "darwin";
export const modelExecutable = `${repository}/dist/model/belay`;
export const executable = onDarwin ? modelExecutable : `${repository}/dist/belay`;
export const modelPreload = `--preload=${repository}/test/support/darwin/preload.ts`;
export const denoCommand = [
  realpathSync(`${repository}/node_modules/deno/deno`),
  "run",
  "-A",
  `${repository}/src/main.ts`,
];

/** A scratch world: its own HOME, state, project folder, tmux socket and environment, with `belay` on PATH. */
export class Team {
  readonly root = realpathSync(mkdtempSync(`${tmpdir()}/belay-`));
  readonly home = `${this.root}/home`;
  readonly state = `${this.home}/.local/state/belay`;
  readonly configFile = `${this.home}/.config/belay/config.toml`;
  readonly project = `${this.root}/project`;
  /** First on PATH. */
  readonly bin = `${this.root}/bin`;
  /** The argv that runs Belay. */
  readonly command = onDeno ? denoCommand : [executable];
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: `${this.bin}:/usr/local/bin:/usr/bin:/bin:/usr/sbin`,
    TMUX_TMPDIR: this.root,
    // Marks every process that the test starts, however far it detaches.
    BELAY_TEST_TEAM: this.root,
    DENO_DIR: `${repository}/node_modules/.cache/deno`,
    DENO_NO_UPDATE_CHECK: "1",
  };
  readonly #started: Running[] = [];
  #skippedMs = 0;

  constructor() {
    for (const folder of [this.home, this.project, this.bin]) mkdirSync(folder);
    if (onDeno) this.write(`${this.bin}/belay`, `#!/bin/sh\nexec ${shellJoin(denoCommand)} "$@"\n`, 0o755);
    else symlinkSync(executable, `${this.bin}/belay`);
  }

  /** Writes a file, making its folders. A relative path is in the project. Gives the full path. */
  write(path: string, content: string | Uint8Array, mode = 0o644): string {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  configure(toml: string): void {
    this.write(this.configFile, toml);
  }

  /** Puts the processes that start from now on, however indirectly, on a clock that `skip` moves. */
  useClock(): this {
    this.env.BELAY_TEST_CLOCK = `${this.root}/clock`;
    this.skip(0);
    return this;
  }

  /** Moves Belay's clock forward, and its timers that are then due fire. Files, tmux and hosts keep the real time. */
  skip(duration: StringValue | number): void {
    const file = this.env.BELAY_TEST_CLOCK;
    if (!file) throw new Error("call useClock() before starting the processes that should skip time");
    this.#skippedMs += typeof duration === "number" ? duration : ms(duration);
    renameSync(this.write(`${file}.next`, String(this.#skippedMs)), file);
  }

  /** Skips `step` again and again until `probe` holds: for a wait whose start the test cannot see. */
  skipUntil<T>(what: string, step: StringValue, probe: () => T | Promise<T>) {
    return waitFor(what, async () => {
      const found = await probe();
      if (!found) this.skip(step);
      return found;
    });
  }

  /** The time of day on Belay's clock. */
  now(): number {
    return Date.now() + this.#skippedMs;
  }

  /** Starts any program in the team's environment. */
  spawn(argv: string[], options: StartOptions = {}): Running {
    const running = new Running(argv, { cwd: this.project, ...options, env: { ...this.env, ...options.env } });
    this.#started.push(running);
    return running;
  }

  /** Starts Belay without waiting for it. */
  start(args: string[], options?: StartOptions): Running {
    return this.spawn([...this.command, ...args], options);
  }

  /** Runs Belay to its end, whatever its exit code. */
  belay(args: string[], options?: StartOptions): Promise<Running> {
    return this.start(args, options).done;
  }

  /** Runs Belay, which must succeed. */
  async ok(args: string[], options?: StartOptions): Promise<Running> {
    const result = await this.belay(args, options);
    if (result.code !== 0) throw new Error(`belay ${args.join(" ")} gave ${result.code}: ${result.stderr}`);
    return result;
  }

  async json(args: string[], options?: StartOptions): Promise<Json[]> {
    return (await this.ok(["--json", ...args], options)).json;
  }

  /** As `json`, to set a scene or to poll one. It is always the executable, since Deno takes ten times as long to start. */
  async scene(args: string[], options?: StartOptions): Promise<Json[]> {
    const { code, stderr, json } = await this.spawn([executable, "--json", ...args], options).done;
    if (code !== 0) throw new Error(`belay ${args.join(" ")} gave ${code}: ${stderr}`);
    return json;
  }

  shell(script: string, options?: StartOptions): Promise<Running> {
    return this.spawn(["bash", "-c", script], options).done;
  }

  async send(from: string, to: string, body: string, ...flags: string[]): Promise<Json> {
    return (await this.json(["send", to, "--as", from, ...flags], { input: body }))[0];
  }

  async sendAll(from: string, to: string, bodies: string[]): Promise<void> {
    for (const body of bodies) await this.send(from, to, body);
  }

  /** Takes the pending mail, and gives the bodies. */
  async inbox(name: string, ...flags: string[]): Promise<string[]> {
    return (await this.json(["inbox", "--as", name, ...flags])).map(({ body }) => body);
  }

  async member(name: string): Promise<Json> {
    return (await this.scene(["hub", "who"])).find((member) => member.name === name);
  }

  /** The live processes that this team started, directly or not. With `words`, only those that have them in their argv. */
  pids(...words: string[]): number[] {
    const mark = `BELAY_TEST_TEAM=${this.root}`;
    return readdirSync("/proc")
      .map(Number)
      .filter((pid) => {
        try {
          const has = (file: string, word: string) =>
            readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0").includes(word);
          return pid > 0 && has("environ", mark) && words.every((word) => has("cmdline", word)) && isRunning(pid);
        } catch {
          return false;
        }
      });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const running of this.#started) running.kill("SIGKILL");
    await waitFor("the team's processes to end", () => {
      const pids = this.pids();
      for (const pid of pids) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          // It ended by itself.
        }
      }
      return pids.length === 0;
    });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A team whose members are already registered. */
export async function startTeam(names: string[] = []): Promise<Team> {
  const team = new Team();
  for (const name of names) await team.scene(["hub", "join", "--as", name]);
  return team;
}
