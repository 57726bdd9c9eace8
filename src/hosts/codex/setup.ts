import { isLinkToReadOnly } from "../../edit/disk.ts";
import { locate } from "../../edit/entries.ts";
import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { installedProgram, mailDir } from "../../paths.ts";
import { flagValue, hasFlag } from "../../process/flags.ts";
import { hostFolder } from "../folder.ts";
import { approvedCommands, hookEntries, hookGroup, hookSecondsMax } from "../setup-parts.ts";
import { type Caveat, type OwnFile, ownMark, type SetupProfile, type SharedFile } from "../setup-profile.ts";
import { codexHooks } from "./hooks.ts";

/** Codex warns at every start about a longer timeout for this hook. */
const sessionEndSecondsMax = 3;

const home = () => hostFolder("CODEX_HOME", ".codex");
const grant = ["sandbox_workspace_write", "writable_roots"];

const hooks = () =>
  hookEntries("codex", codexHooks, (command, event) =>
    hookGroup(command, event === "SessionEnd" ? sessionEndSecondsMax : hookSecondsMax),
  );

/**
 * What a rule allows runs outside the sandbox, which only a hub on the network calls for. So none allows a plain
 * `belay`, which PATH might find where the sandbox can write.
 */
function approvals(): OwnFile {
  const rules = approvedCommands.map((command) => {
    const pattern = JSON.stringify([installedProgram(), ...command.split(" ")]);
    return `prefix_rule(pattern = ${pattern}, decision = "allow")\n`;
  });
  return {
    path: `${home()}/rules/belay.rules`,
    what: "approval to send and read from outside the sandbox, which has no network",
    text: `# ${ownMark}, which will overwrite changes.\n${rules.join("")}`,
  };
}

/** Codex keeps an approval under the hook's file, event and position. */
function unapproved(config: unknown): boolean {
  const data = peek(`${home()}/hooks.json`, "json");
  const approved = Object.entries(valueAt(config, ["hooks", "state"]) ?? {})
    .filter(([, state]) => valueAt(state, ["trusted_hash"]) && valueAt(state, ["enabled"]) !== false)
    .map(([key]) => key);
  return hooks().some(({ path, item }) => {
    const command = valueAt(item, ["hooks", 0, "command"]);
    const [, event = "", group, , index = 0] = locate(data, path, (label) => label === command) ?? [];
    const key = `/hooks.json:${String(event)
      .replace(/\B[A-Z]/g, "_$&")
      .toLowerCase()}:${group}:${index}`;
    return !approved.some((known) => known.endsWith(key));
  });
}

function sandboxCaveat(config: unknown, worktree: string): Caveat | undefined {
  const mail = JSON.stringify(mailDir());
  const mode = valueAt(config, ["sandbox_mode"]);
  if (mode === "read-only") {
    const detail = "its sandbox is read-only, so it must ask before each belay send";
    return { detail, fix: `set sandbox_mode = "workspace-write" in ${home()}/config.toml, or give it belay hub mcp` };
  }
  const profile = mode === undefined && valueAt(config, ["default_permissions"]);
  if (typeof profile === "string" && profile !== ":danger-full-access") {
    if (valueAt(config, ["permissions", profile, "filesystem", mailDir()]) === "write") return undefined;
    const table = profile.startsWith(":")
      ? `filesystem in a profile that extends it`
      : `[permissions.${profile}.filesystem]`;
    const detail = `its permission profile "${profile}" takes the place of the sandbox grant`;
    return { detail, fix: `in ${home()}/config.toml, add ${mail} = "write" to ${table}`, fault: true };
  }
  const file = `${worktree}/.codex/config.toml`;
  const roots = valueAt(peek(file, "toml"), grant);
  if (!Array.isArray(roots) || roots.includes(mailDir())) return undefined;
  const fix = `move its writable_roots to ${home()}/config.toml, or start Codex with --add-dir ${mail}`;
  return { detail: `${file} takes the place of the sandbox grant`, fix };
}

export const codexSetup: SetupProfile = {
  title: "Codex",
  home,

  files({ remote }) {
    const hookFile: SharedFile = { path: `${home()}/hooks.json`, what: "hooks", format: "json", entries: hooks() };
    if (remote) return [hookFile, approvals()];
    const entries = [{ path: grant, item: mailDir() }];
    return [
      hookFile,
      { path: `${home()}/config.toml`, what: "a sandbox grant for the mail folder", format: "toml", entries },
    ];
  },

  grantsFor(folders, args) {
    const config = peek(`${home()}/config.toml`, "toml");
    const mode = flagValue(args, "--sandbox", "-s") ?? valueAt(config, ["sandbox_mode"]);
    if (mode === "danger-full-access" || hasFlag(args, "--yolo", "--dangerously-bypass-approvals-and-sandbox"))
      return [];
    const granted = [...args.map((word) => word.replace(/^--add-dir=/, "")), valueAt(config, grant)].flat();
    return folders.filter((folder) => !granted.includes(folder)).flatMap((folder) => ["--add-dir", folder]);
  },

  caveats({ project, remote }) {
    const config = peek(`${home()}/config.toml`, "toml");
    const caveats: Caveat[] = [];
    const feature = ["hooks", "codex_hooks"].find((name) => valueAt(config, ["features", name]) === false);
    if (feature) {
      caveats.push({
        detail: "hooks are turned off",
        fix: `remove features.${feature} from ${home()}/config.toml`,
        fault: true,
      });
    }
    if (unapproved(config)) {
      const then = isLinkToReadOnly(`${home()}/config.toml`)
        ? "do so with a writable copy in place of config.toml, then declare the [hooks.state] tables that it adds"
        : "it joins at its first prompt";
      const fix = `start codex, and approve them on its "Hooks need review" screen; ${then}`;
      caveats.push({ detail: "Codex runs the hooks only once you approve them", fix });
    }
    const sandbox = !remote && sandboxCaveat(config, project.worktree);
    return sandbox ? [...caveats, sandbox] : caveats;
  },
};
