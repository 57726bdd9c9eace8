import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { installedProgram, mailDir } from "../../paths.ts";
import { pluginText } from "../plugin-text.ts";
import { belayWord, hookSecondsMax } from "../setup-parts.ts";
import { type Caveat, ownMark, type SetupProfile } from "../setup-profile.ts";
import extension from "./belay.plugin.js" with { type: "text" };
import { copilotHome } from "./home.ts";
import { copilotHooks } from "./hooks.ts";

function hooksFile(): string {
  const events = Object.keys(copilotHooks.events).filter((event) => !event.startsWith("extension."));
  // Copilot refuses every tool whose hook fails, as it would once Belay has been deleted.
  const hooks = events.map((event) => [
    event,
    [{ type: "command", bash: `${belayWord()} hook copilot ${event} || true`, timeoutSec: hookSecondsMax }],
  ]);
  const description = `${ownMark}, which will overwrite changes.`;
  return `${JSON.stringify({ version: 1, description, hooks: Object.fromEntries(hooks) }, null, 2)}\n`;
}

const settingsFile = () => `${copilotHome()}/settings.json`;

export const copilotSetup: SetupProfile = {
  title: "GitHub Copilot CLI",
  home: copilotHome,

  files: () => [
    { path: `${copilotHome()}/hooks/belay.json`, what: "hooks, and approval to send and read", text: hooksFile() },
    {
      path: `${copilotHome()}/extensions/belay/extension.mjs`,
      what: "the extension",
      text: pluginText(extension, [installedProgram()]),
    },
    {
      path: settingsFile(),
      what: "the flag that turns on experimental extensions, those of trusted projects too",
      format: "json",
      entries: [{ path: ["feature_flags", "enabled"], item: "EXTENSIONS" }],
    },
  ],

  caveats({ project, remote }) {
    const own = ["settings.local.json", "settings.json"].map((name) => `${project.worktree}/.github/copilot/${name}`);
    const decides = (...path: string[]) => {
      const file = [...own, settingsFile()].find((layer) => valueAt(peek(layer, "json"), path) !== undefined);
      return file && valueAt(peek(file, "json"), path) === true ? file : undefined;
    };
    const caveats: Caveat[] = [];
    const disabledIn = decides("disableAllHooks");
    if (disabledIn) {
      caveats.push({ detail: "hooks are turned off", fix: `remove disableAllHooks from ${disabledIn}`, fault: true });
    }
    if (!remote && decides("sandbox", "enabled")) {
      const fix = `let it write ${mailDir()}, with /sandbox in Copilot`;
      caveats.push({ detail: "its sandbox may keep belay send from reaching the mail folder", fix });
    }
    return caveats;
  },
};
