import { stringify } from "smol-toml";
import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { env } from "../../env.ts";
import { hostFolder } from "../folder.ts";
import { approvedLines, hookEntries, hookGroup, hookSecondsMax, wholeSandbox } from "../setup-parts.ts";
import { type Caveat, ownMark, type SetupProfile } from "../setup-profile.ts";
import { geminiHooks } from "./hooks.ts";

const home = () => `${hostFolder("GEMINI_CLI_HOME", "")}/.gemini`;

function policy(): string {
  // The lowest priority lets any rule of the user's own win, and plan mode stays read-only.
  const rule = {
    toolName: "run_shell_command",
    commandPrefix: approvedLines(),
    decision: "allow",
    priority: 0,
    modes: ["default", "autoEdit"],
  };
  return `# ${ownMark}, which will overwrite changes.\n${stringify({ rule: [rule] }).trimEnd()}\n`;
}

export const geminiSetup: SetupProfile = {
  title: "Gemini CLI",
  home,

  files: () => [
    {
      path: `${home()}/settings.json`,
      what: "hooks",
      format: "json",
      entries: hookEntries("gemini", geminiHooks, (command) => hookGroup(command, hookSecondsMax * 1000)),
    },
    { path: `${home()}/policies/belay.toml`, what: "approval to send and read", text: policy() },
  ],

  caveats({ remote }) {
    const file = `${home()}/settings.json`;
    const settings = peek(file, "json");
    const caveats: Caveat[] = [];
    if (valueAt(settings, ["hooksConfig", "enabled"]) === false) {
      caveats.push({ detail: "hooks are turned off", fix: `remove hooksConfig.enabled from ${file}`, fault: true });
    }
    const sandbox = env("GEMINI_SANDBOX") ?? valueAt(settings, ["tools", "sandbox"]) ?? false;
    return remote || /^(false|0)$/.test(String(sandbox)) ? caveats : [...caveats, wholeSandbox];
  },
};
