import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { env } from "../../env.ts";
import { installedProgram } from "../../paths.ts";
import { onPath } from "../../process/find-program.ts";
import { hostFolder } from "../folder.ts";
import { render } from "../rules.ts";
import { approvedCommands, hookEntries, hookGroup, wholeSandbox } from "../setup-parts.ts";
import { type Caveat, ownMark, type SetupProfile } from "../setup-profile.ts";
import { grokHooks } from "./hooks.ts";

const home = () => hostFolder("GROK_HOME", ".grok");

export const grokSetup: SetupProfile = {
  title: "Grok Build",
  home,

  files: ({ project, mode }) => [
    {
      path: `${home()}/hooks/belay.json`,
      what: "hooks",
      format: "json",
      entries: hookEntries("grok", grokHooks, (command) => hookGroup(command)),
    },
    {
      path: `${home()}/config.toml`,
      what: "approval to send and read",
      format: "toml",
      // Its rules say `belay`, and mail gives the whole path. Grok matches the words without their quotes.
      entries: ["belay", installedProgram()].flatMap((belay) =>
        [...approvedCommands, "watch"].map((command) => ({
          path: ["permission", "allow"],
          // With ` *` in place of `:*`, a command with no argument would not match.
          item: `Bash(${belay} ${command}:*)`,
        })),
      ),
    },
    // Grok ignores what a hook prints at the start. People commit this file, so it finds Belay on PATH.
    {
      path: `${project.worktree}/.grok/rules/belay.md`,
      what: "the rules, with no path from this machine",
      text: `<!-- ${ownMark}, which will overwrite changes. -->\n\n${render({ host: "grok", mode, belay: "belay", hooked: true })}\n`,
    },
  ],

  caveats({ remote }) {
    const caveats: Caveat[] = [];
    if (!onPath("belay")) {
      const fix = `link ${installedProgram()} into a folder that is`;
      caveats.push({ detail: "its rules say belay, which is not on PATH", fix });
    }
    const sandbox = env("GROK_SANDBOX") ?? valueAt(peek(`${home()}/config.toml`, "toml"), ["sandbox", "profile"]);
    return remote || /^(undefined|off|devbox)$/.test(String(sandbox)) ? caveats : [...caveats, wholeSandbox];
  },
};
