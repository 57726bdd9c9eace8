import { holds } from "../../edit/entries.ts";
import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { orUndefined } from "../../errors.ts";
import { readText } from "../../runtime/files.ts";
import { hostFolder } from "../folder.ts";
import { hookEntries, hookSecondsMax } from "../setup-parts.ts";
import type { SetupProfile } from "../setup-profile.ts";
import { hermesHooks } from "./hooks.ts";

/** The folder of the profile that plain `hermes` uses: the one that the variable names, or else the active one. */
function home(): string {
  const root = hostFolder("HERMES_HOME", ".hermes");
  if (/\/profiles\/[^/]+$/.test(root)) return root;
  const active =
    orUndefined(() => readText(`${root}/active_profile`))
      ?.trim()
      .toLowerCase() ?? "";
  return active !== "default" && /^[a-z\d][\w-]*$/.test(active) ? `${root}/profiles/${active}` : root;
}

const hooks = () => hookEntries("hermes", hermesHooks, (command) => ({ command, timeout: hookSecondsMax }));

export const hermesSetup: SetupProfile = {
  title: "Hermes",
  home,

  // Hermes asks only about commands that look dangerous, so there is nothing to approve.
  files: () => [{ path: `${home()}/config.yaml`, what: "hooks", format: "yaml", entries: hooks() }],

  caveats() {
    if (valueAt(peek(`${home()}/config.yaml`, "yaml"), ["hooks_auto_accept"]) === true) return [];
    const allowed = peek(`${home()}/shell-hooks-allowlist.json`, "json");
    if (hooks().every(({ item }) => holds(allowed, { path: ["approvals"], item }))) return [];
    return [
      { detail: "Hermes runs the hooks only once you approve them", fix: "start hermes, and answer its questions" },
    ];
  },
};
