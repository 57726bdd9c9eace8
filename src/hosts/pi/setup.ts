import { installedProgram } from "../../paths.ts";
import { hostFolder } from "../folder.ts";
import { pluginText } from "../plugin-text.ts";
import type { SetupProfile } from "../setup-profile.ts";
import plugin from "./belay.plugin.js" with { type: "text" };

const home = () => hostFolder("PI_CODING_AGENT_DIR", ".pi/agent");

export const piSetup: SetupProfile = {
  title: "Pi",
  home,
  files: () => [
    { path: `${home()}/extensions/belay.js`, what: "the extension", text: pluginText(plugin, [installedProgram()]) },
  ],
  caveats: () => [],
};
