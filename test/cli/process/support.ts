import { existsSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import type { Container } from "../../support/container.ts";
import type { Json, Running, StartOptions } from "../../support/running.ts";
import { modelPreload, onDarwin, repository, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

export interface Launch {
  pid: number;
  stdout(): string;
  stderr(): string;
  exitCode(): Promise<number>;
}

const contents = (file: string) => (existsSync(file) ? readFileSync(file, "utf8") : "");

let launches = 0;

/** A process that looks like a host's, and runs commands as one does: below a shell that outlives them. */
export class FakeAgent {
  readonly process: Running;

  private constructor(
    private readonly team: Team,
    argv: string[],
    options?: StartOptions,
  ) {
    this.process = team.spawn(argv, { ...options, input: null });
  }

  static async start(team: Team, host: string, args: string[] = [], options?: StartOptions): Promise<FakeAgent> {
    const script = `${team.root}/host programs/${host}`;
    if (!existsSync(script)) team.write(script, 'echo up\nwhile IFS= read -r line; do bash -c "$line" & done\n');
    const agent = new FakeAgent(team, ["bash", script, ...args], options);
    await agent.process.waitForLines(1);
    return agent;
  }

  get pid(): number {
    return this.process.pid;
  }

  /** Its output goes to a file, as under Grok, so nothing but the binding can tell it that the agent has gone. */
  async run(command: string): Promise<Launch> {
    const base = `${this.team.root}/launch-${++launches}`;
    const line = `${command} >${base}.out 2>${base}.err & echo $! >${base}.pid; wait $!; echo $? >${base}.code; sleep 600`;
    this.process.child.stdin?.write(`${line}\n`);
    return {
      pid: Number(await waitFor("the launch", () => contents(`${base}.pid`))),
      stdout: () => contents(`${base}.out`),
      stderr: () => contents(`${base}.err`),
      exitCode: async () => Number(await waitFor(`the end of ${command}`, () => contents(`${base}.code`))),
    };
  }
}

/** Waits until the name has a live stream, and gives its instance. */
export async function listening(team: Team, name: string): Promise<string | null> {
  const member = await waitFor(`${name} to listen`, async () => {
    const found = await team.member(name);
    return found?.listening && found;
  });
  return member.instance;
}

/** Makes Grok's session folders for the project, oldest first. */
export function grokSessions(team: Team, ids: string[], project = team.project): void {
  for (const [index, id] of ids.entries()) {
    const folder = `${team.home}/.grok/sessions/${project.replaceAll("/", "%2F")}/${id}`;
    mkdirSync(folder, { recursive: true });
    utimesSync(folder, 1000 + index, 1000 + index);
  }
}

/** The exit log, as `doctor` reads it. */
export async function exits(place: Team | Container): Promise<Json[]> {
  const code = `import { recentExits } from "${repository}/src/watch/binding/exits.ts";
    console.log(JSON.stringify(await recentExits()));`;
  return (await place.spawn([process.execPath, ...(onDarwin ? [modelPreload] : []), "-e", code]).done).json[0];
}

/** A listening watcher in a container, with a `sleep` for its owner. */
export async function boundWatcher(box: Container, name: string, options?: StartOptions) {
  const owner = await box.detach(["sleep", "600"]);
  const pid = await box.detach([...box.team.command, "watch", "--as", name, "--owner", String(owner)], options);
  await waitFor(`${name} to listen`, async () => (await box.team.member(name))?.instance === `shell.${owner}`);
  return { pid, owner };
}

/** A watcher that was stopped before its owner died, and so cannot exit by itself. */
export async function stoppedOrphan(box: Container, name: string, options?: StartOptions): Promise<number> {
  const { pid, owner } = await boundWatcher(box, name, options);
  await box.stop(pid);
  await box.kill(owner);
  return pid;
}

/** A script that idles with no child process. */
export function idler(team: Team, path: string, prelude = ""): string {
  const fifo = `${team.root}/never`;
  if (!existsSync(fifo)) Bun.spawnSync(["mkfifo", fifo]);
  return team.write(`${team.root}/${path}`, `#!/bin/bash\n${prelude}\nread -r _ <>${fifo}\n`, 0o755);
}
