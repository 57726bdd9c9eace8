import { configHome, installedProgram } from "../../paths.ts";
import { pluginText } from "../plugin-text.ts";
import { approvedLines } from "../setup-parts.ts";
import type { SetupProfile } from "../setup-profile.ts";
import approvals from "./approvals.plugin.js" with { type: "text" };
import plugin from "./belay.plugin.js" with { type: "text" };
import screen from "./screen.plugin.js" with { type: "text" };

/** `OPENCODE_CONFIG_DIR` only adds a folder, so this one is always read. */
const home = () => `${configHome()}/opencode`;

export const opencodeSetup: SetupProfile = {
  title: "OpenCode",
  home,

  files() {
    const patterns = JSON.stringify(approvedLines().map((line) => `${line} *`));
    return [
      { path: `${home()}/plugins/belay.js`, what: "the plugin", text: pluginText(plugin, [installedProgram()]) },
      {
        path: `${home()}/plugins/belay-approvals.js`,
        what: "approval to send and read",
        text: approvals.replace('["belay send *"]', () => patterns),
      },
      // Outside `plugins/`, where every file is taken for the server's.
      { path: `${home()}/belay-screen.js`, what: "the plugin that sees which conversation is on screen", text: screen },
      {
        path: `${home()}/tui.json`,
        what: "the entry that loads belay-screen.js",
        format: "json",
        entries: [{ path: ["plugin"], item: "./belay-screen.js" }],
      },
    ];
  },

  caveats: () => [],
};
