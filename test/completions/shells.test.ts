import { expect, test } from "bun:test";
import { startTeam } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

const zshStart = "autoload -Uz compinit && compinit -u";

/** The ways in docs/install.md: a shell, its start-up file, and where the script is saved, if it is. */
const setups: [string, string, string, string, string?][] = [
  ["bash", "evaluated", ".bashrc", 'eval "$(belay completions bash)"'],
  ["zsh", "sourced", ".zshrc", `${zshStart}\nsource <(belay completions zsh)`],
  ["zsh", "saved", ".zshrc", `fpath=(~/.zfunc $fpath)\n${zshStart}`, ".zfunc/_belay"],
  ["fish", "saved", ".config/fish/config.fish", "", ".config/fish/completions/belay.fish"],
];

const completed = {
  "belay doc": "belay doctor ",
  "belay hub req": "belay hub requeue ",
  "belay watch --no": "belay watch --no-ack ",
  "belay watch --host op": "belay watch --host opencode ",
  "belay setup --mode=mo": "belay setup --mode=monitor ",
  "belay hub notify --as=ana me": "belay hub notify --as=ana mentions ",
  "belay send rev": "belay send reviewers ",
  "belay inbox --as ": "belay inbox --as ana ",
  "belay hub serve --cert cer": "belay hub serve --cert cert.pem ",
  "belay watch --project ce": "belay watch --project center/",
  "belay watch --project=ce": "belay watch --project=center/",
  "belay drain -- some-ag": "belay drain -- some-agent ",
  'belay send ana "it\'s $(touch ran)" --rep': 'belay send ana "it\'s $(touch ran)" --reply-to ',
  "belay send ana cer": "belay send ana cer",
};

test.each(setups.map((setup) => [setup[0], setup[1], setup] as const))(
  "Tab completes in %s, with the script %s",
  async (shell, _, [, , startFile, startText, saved]) => {
    await using team = await startTeam();
    await team.ok(["hub", "join", "reviewers", "--as", "ana"]);
    team.write(`${team.home}/${startFile}`, `${startText}\n`);
    if (saved) team.write(`${team.home}/${saved}`, (await team.ok(["completions", shell])).stdout);
    team.write(`${team.bin}/some-agent`, "", 0o755);
    // Fish would otherwise start reading every manual page.
    team.write(`${team.home}/.local/share/fish/generated_completions/none`, "");
    const tmux = async (...words: string[]) => (await team.spawn(["tmux", "-f", "/dev/null", ...words]).done).stdout;
    const shows = (pattern: RegExp) =>
      waitFor(`${pattern}`, async () => pattern.exec(await tmux("capture-pane", "-p")));
    for (const file of ["center/file", "cert.pem"]) team.write(file, "");
    await tmux("new-session", "-d", "-x", "250", shell, "-i");
    await shows(/[$#%>]$/m);
    for (const [index, [typed, line]] of Object.entries(completed).entries()) {
      // Keys are taken in order, so the mark shows once the Tab has been dealt with.
      await tmux("send-keys", "-l", `${typed}\tEND${index}X`);
      expect((await shows(new RegExp(`(belay .*)END${index}X`)))[1]).toBe(line);
      await tmux("send-keys", "C-u");
    }
    expect((await team.shell("ls")).lines).toEqual(["center", "cert.pem"]);
  },
);
