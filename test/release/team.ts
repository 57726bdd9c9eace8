/** A scratch world in which the released Belay is installed, and today's can be installed over it. */
import { copyFileSync, renameSync } from "node:fs";
import { PaneTeam } from "../support/panes.ts";
import type { Json, Running, StartOptions } from "../support/running.ts";
import { executable, type Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";
import { buildRelease } from "./executable.ts";

// Built on import, so that no test's time limit has to cover it.
const releasedExecutable = await buildRelease();

/** One executable, as a team runs it. */
export class Belay {
  constructor(
    readonly team: Team,
    readonly program: string,
    readonly env: Record<string, string> = {},
  ) {}

  /** The same executable with more variables, such as another state folder or a remote hub. */
  with(env: Record<string, string>): Belay {
    return new Belay(this.team, this.program, { ...this.env, ...env });
  }

  start(args: string[], options: StartOptions = {}): Running {
    return this.team.spawn([this.program, ...args], { ...options, env: { ...this.env, ...options.env } });
  }

  /** Runs it to its end, whatever its exit code. */
  run(args: string[], options?: StartOptions): Promise<Running> {
    return this.start(args, options).done;
  }

  /** It must succeed. */
  async json(args: string[], options?: StartOptions): Promise<Json[]> {
    const { code, stderr, json } = await this.run(["--json", ...args], options);
    if (code !== 0) throw new Error(`${this.program} ${args.join(" ")} gave ${code}: ${stderr}`);
    return json;
  }

  /** Starts a command that goes on running, and waits for its first line. */
  async up(args: string[]): Promise<Running> {
    const running = this.start(["--json", ...args]);
    await running.waitForLines(1);
    return running;
  }

  async join(name: string, ...rest: string[]): Promise<void> {
    await this.json(["hub", "join", "--as", name, ...rest]);
  }

  async token(name: string): Promise<string> {
    return (await this.json(["hub", "token", name]))[0].token;
  }

  async send(from: string, to: string, body: string, ...flags: string[]): Promise<Json> {
    return (await this.json(["send", to, "--as", from, ...flags], { input: body }))[0];
  }

  /** Takes the pending mail, and gives the bodies. */
  async inbox(name: string): Promise<string[]> {
    return bodiesOf(await this.json(["inbox", "--as", name]));
  }

  /** The state of a direct message's receipt. */
  async receipt(id: string): Promise<string> {
    return (await this.json(["hub", "show", id]))[0].receipts[0].state;
  }

  /** Waits until `hub who` shows the name with these fields. */
  async sees(name: string, fields: object = {}): Promise<void> {
    let member: Json;
    await waitFor(
      () => `${this.program} to see ${name} with ${JSON.stringify(fields)}, not ${JSON.stringify(member)}`,
      async () => {
        member = (await this.json(["hub", "who"])).find((one) => one.name === name);
        return member && Bun.deepMatch(fields, member);
      },
    );
  }
}

export const bodiesOf = (messages: Json[]): string[] => messages.map(({ body }) => body);

export class ReleaseTeam extends PaneTeam {
  readonly released = new Belay(this, releasedExecutable);
  readonly today = new Belay(this, executable);
  /** The file on PATH: the release until `upgrade`. Start from it whatever is to run through the upgrade. */
  readonly installed = new Belay(this, `${this.bin}/belay`);

  /** As `mv` does it, so that a running process keeps the old file. */
  replaceInstalled({ program }: Belay): void {
    copyFileSync(program, `${this.bin}/draft`);
    renameSync(`${this.bin}/draft`, this.installed.program);
  }

  /** Installs today's Belay, and has it write to both stores, so that they are migrated. It does not run `setup`. */
  async upgrade(): Promise<void> {
    this.replaceInstalled(this.today);
    await this.installed.join("pat");
    await this.installed.token("pat");
  }
}

export type Version = "released" | "today";

/** A team with one member, the person "pat", on a state folder that `version` has made. */
export async function startWith(version: Version): Promise<ReleaseTeam> {
  const team = new ReleaseTeam();
  team.replaceInstalled(team[version]);
  await team.installed.join("pat", "--human");
  return team;
}
