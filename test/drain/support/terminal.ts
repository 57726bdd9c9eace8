import type { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

/** An interactive bash in the team's own tmux server. */
export class Terminal {
  constructor(readonly team: Team) {}

  static async open(team: Team): Promise<Terminal> {
    const terminal = new Terminal(team);
    await terminal.tmux("new-session", "-d", "-x", "120", "-y", "40", "env PS1='prompt> ' bash --norc --noprofile");
    await terminal.waitFor("prompt>");
    return terminal;
  }

  async tmux(...args: string[]): Promise<string> {
    const argv = ["tmux", "-S", `${this.team.root}/tmux`, "-f", "/dev/null", ...args];
    const { code, stdout, stderr } = await this.team.spawn(argv).done;
    if (code !== 0) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  async enter(line: string): Promise<void> {
    await this.tmux("send-keys", "-l", line);
    await this.press("Enter");
  }

  press(key: string): Promise<string> {
    return this.tmux("send-keys", key);
  }

  screen(): Promise<string> {
    return this.tmux("capture-pane", "-p", "-J");
  }

  async waitFor(pattern: string | RegExp): Promise<RegExpMatchArray> {
    let screen = "";
    return waitFor(
      () => `${pattern} on:\n${screen}`,
      async () => {
        screen = await this.screen();
        return screen.match(pattern);
      },
    );
  }
}
