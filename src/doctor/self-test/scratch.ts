import { mkdirSync } from "node:fs";
import { selfCommand } from "#runtime/self";
import { orUndefined } from "../../errors.ts";
import { readText } from "../../runtime/files.ts";
import { extraDescriptors } from "../../runtime/inherited.ts";
import { changeOf, spawn } from "../../runtime/spawn.ts";
import { pause, realMs } from "../../time.ts";

/** Each step takes a moment. This is for a machine that is very busy. */
export const stepMsMax = 30_000;
const lookMs = 10;

/** What would lead a command to the user's own hub, collector or tmux. */
const foreign = /^(BELAY_(?!TEST)|OTEL_|TMUX)/;

export function must(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

export interface Job {
  pid: number;
  /** What it has printed so far, on either stream. */
  output(): string;
  /** Undefined while it runs, and -1 if a signal ended it. */
  exitCode(): number | undefined;
}

/** A folder with a state of its own, and the processes that run in it. Disposing of it ends them. */
export class Scratch {
  readonly state: string;
  readonly env: Record<string, string>;
  readonly #jobs: Job[] = [];

  constructor(
    readonly folder: string,
    private readonly signal: AbortSignal,
  ) {
    mkdirSync(folder);
    this.state = `${folder}/state`;
    const kept = Object.entries(process.env).filter(([name]) => !foreign.test(name)) as [string, string][];
    this.env = { ...Object.fromEntries(kept), BELAY_HOME: this.state, BELAY_CONFIG: "/dev/null" };
  }

  /** Waits for `probe` to give something. `otherwise` says what is wrong if it never does. */
  async until<Found>(
    probe: () => Promise<Found | false> | Found | undefined | false,
    otherwise: string,
  ): Promise<Found> {
    for (const deadline = realMs() + stepMsMax; ; await pause(lookMs)) {
      this.signal.throwIfAborted();
      const found = await probe();
      if (found !== undefined && found !== false) return found;
      must(realMs() < deadline, otherwise);
    }
  }

  /** Starts a shell script in a process group of its own. Its `"$@"` is this Belay, unless `words` are given. */
  start(script: string, { words = selfCommand(), stdin }: { words?: string[]; stdin?: number } = {}): Job {
    const file = `output-${this.#jobs.length}`;
    const pid = spawn(["/bin/sh", "-c", `cd "$0" && exec >${file} 2>&1 || exit\n${script}`, this.folder, ...words], {
      env: Object.entries(this.env).map((pair) => pair.join("=")),
      quiet: true,
      detached: true,
      stdin,
      close: extraDescriptors(),
    });
    let code: number | undefined;
    const exitCode = () => {
      const change = code === undefined ? changeOf(pid) : undefined;
      if (change && !("stoppedBy" in change)) code = "exitCode" in change ? change.exitCode : -1;
      return code;
    };
    const job = { pid, exitCode, output: () => readText(`${this.folder}/${file}`) ?? "" };
    this.#jobs.push(job);
    return job;
  }

  /** Gives the output of a script that must end, and succeed. */
  async run(script: string, ifStuck = `this did not end: ${script.replaceAll('"$@"', "belay")}`): Promise<string> {
    const job = this.start(script);
    const code = await this.until(job.exitCode, ifStuck);
    must(code === 0, `${script.replaceAll('"$@"', "belay")} gave ${code}: ${job.output().trim()}`);
    return job.output();
  }

  [Symbol.dispose](): void {
    // A child that has not been waited for keeps its pid, so the group is still ours.
    for (const { pid } of this.#jobs.filter((job) => job.exitCode() === undefined)) {
      orUndefined(() => process.kill(-pid, "SIGKILL"));
      changeOf(pid, true);
    }
  }
}
