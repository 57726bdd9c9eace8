/** A tmux server of the team's own, and stand-in agents that show whatever screen a test gives them. */

import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { join } from "shlex";
import { isRunning, type Json, type Running } from "./running.ts";
import { repository, Team } from "./team.ts";
import { waitFor } from "./wait.ts";

export const screensFolder = `${repository}/test/fixtures/data/screens`;

export function screen(name: string): string {
  return readFileSync(`${screensFolder}/${name}.txt`, "utf8");
}

/** Writes down how it was started and every key, draws the file `screen`, and runs the file `next` once. */
const script = String.raw`#!/bin/bash
[ "$1" = --version ] && exit
dir=$HOME/agents/$STAND_IN
printf '%s\0' "$PWD" "$SECRET" "$BELAY_AS" "$@" $'\1' >> "$dir/starts"
[ -e "$dir/refuse" ] && [[ " $* " =~ $(< "$dir/refuse") ]] && exit 7
stty -echo -icanon
echo $$ > "$dir/pid"
while :; do
  IFS= read -r -d '' now < "$dir/screen"
  [ "$now" = "$shown" ] || printf '\e[H\e[2J%s' "$now"
  shown=$now
  if [ -e "$dir/next" ]; then mv "$dir/next" "$dir/now"; . "$dir/now"; rm "$dir/now"; fi
  # A key that comes just as the time is up is read all the same.
  key=; IFS= read -r -t 0.1 -N 1 key; printf %s "$key" >> "$dir/keys"
  # The cursor shows that keys are being read, as it does in a real prompt.
  case $key in "") ;; $'\n') printf '\r' ;; *) printf '\e[C' ;; esac
done
`;

export class FakeAgent {
  readonly folder: string;
  pane = "";

  constructor(
    readonly team: PaneTeam,
    readonly id: string,
    text: string,
  ) {
    this.folder = `${team.home}/agents/${id}`;
    this.#put("screen", text.trimEnd());
  }

  #put(file: string, text: string): void {
    renameSync(this.team.write(`${this.folder}/draft`, text), `${this.folder}/${file}`);
  }

  #get(file: string): string {
    return existsSync(`${this.folder}/${file}`) ? readFileSync(`${this.folder}/${file}`, "utf8") : "";
  }

  get pid(): number {
    return Number(this.#get("pid"));
  }

  get keys(): string {
    return this.#get("keys");
  }

  get starts() {
    return this.#get("starts")
      .split("\x01\0")
      .slice(0, -1)
      .map((start) => {
        const [cwd, secret, name, ...args] = start.split("\0").slice(0, -1);
        return { cwd, secret, name, args };
      });
  }

  /** From now on, a start whose arguments match fails at once. */
  refuse(pattern: string): void {
    this.#put("refuse", pattern);
  }

  /** Waits until the pane shows the screen that it was given. */
  async drawn(): Promise<this> {
    const bare = (text: string) => Bun.stripANSI(text).replace(/\s/g, "");
    const wanted = bare(this.#get("screen"));
    await waitFor(
      `${this.id} to draw`,
      async () =>
        this.pid && bare(await this.team.tmux("capture-pane", "-p", "-S", "-", "-t", this.pane)).endsWith(wanted),
    );
    return this;
  }

  show(text: string): Promise<this> {
    this.#put("screen", text.trimEnd());
    return this.drawn();
  }

  /** Runs shell code in the agent's own process, and waits until that is done or has ended it. */
  async run(code: string): Promise<void> {
    const { pid } = this;
    this.#put("next", code);
    const pending = () => ["next", "now"].some((file) => existsSync(`${this.folder}/${file}`));
    await waitFor(`${this.id} to run ${code}`, () => !pending() || !isRunning(pid));
  }

  /** Fires one of Claude's hooks. */
  hook(event: string, session: string, fields: object = {}): Promise<void> {
    const input = JSON.stringify({ hook_event_name: event, session_id: session, cwd: this.team.project, ...fields });
    return this.run(`${join(["printf", "%s", input])} | belay hook claude ${event} > /dev/null`);
  }

  async kill(): Promise<void> {
    const { pid } = this;
    process.kill(pid, "SIGKILL");
    await waitFor(`${this.id} to die`, () => !isRunning(pid));
  }
}

export interface AgentOptions {
  args?: string[];
  name?: string;
  session?: string;
  /** Started from an interactive shell, in place of being the pane's own process. */
  shell?: boolean;
  /** Changes the command line. */
  wrap?: (line: string) => string;
  columns?: number;
}

export class PaneTeam extends Team {
  #agents = 0;

  constructor() {
    super();
    // Every check counts. No locale is set, so that tmux takes each client for one without UTF-8.
    Object.assign(this.env, { PANE_CHECK_INTERVAL: "1ms", SHELL: "/bin/bash" });
    const otherTmux = process.env.BELAY_TEST_TMUX;
    if (otherTmux) this.env.PATH = this.env.PATH?.replace(":", `:${dirname(otherTmux)}:`) ?? "";
  }

  async tmux(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.spawn(["tmux", "-u", ...args]).done;
    if (code !== 0) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout.trimEnd();
  }

  /** Puts shell code in front of tmux, which the code finds as `$tmux`. */
  wrapTmux(code: string): void {
    const real = Bun.which("tmux", { PATH: this.env.PATH }) as string;
    this.write(`${this.bin}/tmux`, `#!/bin/bash\ntmux=${join([real])}\n${code}\n`, 0o755);
  }

  capture(pane: string): Promise<string> {
    return this.tmux("capture-pane", "-p", "-t", pane);
  }

  format(pane: string, format: string): Promise<string> {
    return this.tmux("display-message", "-p", "-t", pane, format);
  }

  /** Opens a window that is not the current one, or a new session. Gives its pane. */
  async window(command: string, session = "work", columns = 120): Promise<string> {
    const rest = ["-d", "-P", "-F", "#{pane_id}", "-c", this.project, command];
    return this.tmux("new-window", "-t", `=${session}:`, ...rest).catch(() =>
      this.tmux("new-session", "-s", session, "-x", String(columns), "-y", "40", ...rest),
    );
  }

  async shellWindow(session?: string): Promise<string> {
    const pane = await this.window("exec env PS1='$ ' bash --norc", session);
    await waitFor("a shell", async () => (await this.capture(pane)) === "$");
    return pane;
  }

  install(program: string): void {
    if (!existsSync(`${this.bin}/${program}`)) this.write(`${this.bin}/${program}`, script, 0o755);
  }

  async agent(program: string, text: string, options: AgentOptions = {}): Promise<FakeAgent> {
    const { args = [], name = "", session, shell, wrap = (line) => line, columns } = options;
    this.install(program);
    const agent = new FakeAgent(this, `${program}-${++this.#agents}`, text);
    const line = wrap(join(["env", `STAND_IN=${agent.id}`, "SECRET=it's $here", `BELAY_AS=${name}`, program, ...args]));
    agent.pane = await (shell ? this.shellWindow(session) : this.window(line, session, columns));
    if (shell) await this.tmux("send-keys", "-t", agent.pane, line, "Enter");
    return agent.drawn();
  }

  /** Runs that many checks, and gives the last one's results by pane. */
  async check(times = 1, ...flags: string[]): Promise<Record<string, Json>> {
    for (let run = 1; run < times; run++) await this.ok(["pane", ...flags]);
    return Object.fromEntries((await this.json(["pane", ...flags])).map((result) => [result.pane, result]));
  }

  async result(agent: FakeAgent, times = 1, ...flags: string[]): Promise<Json> {
    return (await this.check(times, ...flags))[agent.pane];
  }

  /** A person's terminal, whose keys are its standard input. */
  async attach(): Promise<Running> {
    const terminal = ["env", "TERM=xterm", "script", "-qc", "stty cols 120 rows 41; tmux -u attach", "/dev/null"];
    const person = this.spawn(terminal, { input: null });
    await waitFor("the client", () => this.tmux("list-clients"));
    return person;
  }

  /** Registers the person "pat". */
  async withPerson(): Promise<this> {
    await this.scene(["hub", "join", "--as", "pat", "--human"]);
    return this;
  }

  /** The mail that pat gets for the open needs, once each has had its. */
  async told(): Promise<string[]> {
    const { length } = await this.scene(["needs"]);
    await waitFor(`${length} alerts`, async () => (await this.member("pat")).unread >= length);
    return (await this.inbox("pat")).sort();
  }

  /** Kills an agent, and waits until tmux or its shell has noticed. */
  async crash(agent: FakeAgent): Promise<void> {
    await this.tmux("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on");
    await agent.kill();
    const shown = async () =>
      (await this.format(agent.pane, "#{pane_dead}")) === "1" || /Killed.*\n\$/.test(await this.capture(agent.pane));
    await waitFor("the crash to show", shown);
  }
}
