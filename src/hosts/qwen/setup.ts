import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { env } from "../../env.ts";
import { hostFolder } from "../folder.ts";
import { hookEntries, hookGroup, wholeSandbox } from "../setup-parts.ts";
import type { Caveat, SetupProfile } from "../setup-profile.ts";
import { qwenHooks } from "./hooks.ts";

const home = () => hostFolder("QWEN_HOME", ".qwen");
const settingsFile = () => `${home()}/settings.json`;

export const qwenSetup: SetupProfile = {
  title: "Qwen Code",
  home,

  files: () => [
    {
      path: settingsFile(),
      what: "hooks, and approval to send and read",
      format: "json",
      entries: hookEntries("qwen", qwenHooks, (command) => hookGroup(command)),
    },
  ],

  caveats({ mode, remote }) {
    const [file, settings] = [settingsFile(), peek(settingsFile(), "json")];
    const caveats: Caveat[] = [];
    if (valueAt(settings, ["disableAllHooks"]) === true) {
      caveats.push({ detail: "hooks are turned off", fix: `remove disableAllHooks from ${file}`, fault: true });
    }
    if (mode === "live" && (valueAt(settings, ["agents", "crossSessionInbound"]) ?? "accept") !== "accept") {
      const fix = `remove agents.crossSessionInbound from ${file}, or run belay setup qwen --mode turn`;
      caveats.push({ detail: "it holds or refuses the mail that would wake it", fix, fault: true });
    }
    const sandbox = env("QWEN_SANDBOX") ?? valueAt(settings, ["tools", "sandbox"]) ?? false;
    return remote || /^(false|0)$/.test(String(sandbox)) ? caveats : [...caveats, wholeSandbox];
  },
};
