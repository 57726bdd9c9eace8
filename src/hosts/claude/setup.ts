import * as v from "valibot";
import { destination } from "../../edit/disk.ts";
import { valueAt } from "../../edit/formats/format.ts";
import { peek } from "../../edit/peek.ts";
import { mailDir } from "../../paths.ts";
import { isTracked } from "../../project/git.ts";
import { gitFolder, type Project } from "../../project/repository.ts";
import { exists, readText } from "../../runtime/files.ts";
import { waitSecondsMax } from "../decision-profile.ts";
import { approvedLines, hookEntries, hookGroup } from "../setup-parts.ts";
import type { Caveat, SetupProfile, SharedFile } from "../setup-profile.ts";
import { claudeHome } from "./home.ts";
import { claudeHooks } from "./hooks.ts";

const local = ".claude/settings.local.json";

/** Claude Code reads the main worktree's local settings in every worktree and subfolder. */
async function settingsFile({ root }: Project): Promise<string> {
  const file = `${root}/${local}`;
  const bare = exists(`${root}/HEAD`) && exists(`${root}/worktrees`);
  const committed = exists(file) && (await isTracked(root, local));
  // A link could lead to a file that is committed.
  return bare || committed || destination(file) !== file ? `${claudeHome()}/settings.json` : file;
}

/** In a rule, a bracket or a backslash in the path would be read as syntax. */
const allow = (line: string) => `Bash(${line.replace(/[\\()]/g, "\\$&")} *)`;

/** Only a line that has the longer time-out lets its hook wait for `belay approve`. */
const hookFor = (command: string, event: string) =>
  event === "PermissionRequest" ? hookGroup(`${command} wait`, waitSecondsMax) : hookGroup(command);

export const claudeSetup: SetupProfile = {
  title: "Claude Code",
  home: claudeHome,

  async files({ project }) {
    const path = await settingsFile(project);
    const entries = [
      ...hookEntries("claude", claudeHooks, hookFor),
      ...approvedLines("watch").map((line) => ({ path: ["permissions", "allow"], item: allow(line) })),
      { path: ["sandbox", "filesystem", "allowWrite"], item: mailDir() },
    ];
    const what = "hooks, approval to send and read, and a sandbox grant for the mail folder";
    const settings: SharedFile = { path, what, format: "json", entries };
    const git = path.endsWith(local) && gitFolder(project.root);
    if (!git) return [settings];
    const exclude: SharedFile = {
      path: `${git}/info/exclude`,
      what: `a line that keeps ${local} out of commits`,
      format: "lines",
      entries: [{ path: [], item: `/${local}` }],
    };
    return [exclude, settings];
  },

  async caveats({ project, remote }) {
    const own = await settingsFile(project);
    const layers = [
      `${project.root}/${local}`,
      `${project.worktree}/.claude/settings.json`,
      `${claudeHome()}/settings.json`,
    ];
    const decides = (...path: string[]) => {
      const file = layers.find((layer) => valueAt(peek(layer, "json"), path) !== undefined);
      return file && valueAt(peek(file, "json"), path) === true ? file : undefined;
    };
    const caveats: Caveat[] = [];
    if (!v.safeParse(v.pipe(v.string(), v.parseJson()), readText(own)?.trim() || "{}").success) {
      const detail = `Claude Code ignores ${own}, and so Belay's hooks, since it has comments`;
      caveats.push({ detail, fix: "take the comments out", fault: true });
    }
    const disabledIn = decides("disableAllHooks");
    if (disabledIn) {
      caveats.push({ detail: "hooks are turned off", fix: `remove disableAllHooks from ${disabledIn}`, fault: true });
    }
    if (remote && decides("sandbox", "enabled")) {
      const fix = "add the hub's host to sandbox.network.allowedDomains, or give the agent belay hub mcp";
      caveats.push({ detail: "its sandbox may keep belay send from reaching the hub", fix });
    }
    return caveats;
  },
};
