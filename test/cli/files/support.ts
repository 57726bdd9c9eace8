import { existsSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import type { HostName } from "../../../src/hosts/profile.ts";
import type { Json } from "../../support/running.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import type { Team } from "../../support/team.ts";

export async function git(team: Team, words: string, cwd = team.project): Promise<void> {
  const { code, stderr } = await team.shell(
    `git() { command git -c user.name=a -c user.email=a@b "$@"; }; git ${words}`,
    { cwd },
  );
  if (code !== 0) throw new Error(`git ${words}: ${stderr}`);
}

/** Makes the project a repository that has these files. */
export async function commitFiles(team: Team, ...paths: string[]): Promise<void> {
  for (const path of paths) team.write(path, "committed\n");
  await git(team, "init -q && git add -A && git commit -qm first");
}

/** As `setUp`, with the mark that turns the guard on. */
export function setUpGuard(team: Team, hosts: HostName[]): void {
  setUp(team, hosts);
  const file = `${team.state}/projects.json`;
  team.write(file, readFileSync(file, "utf8").replace('"mode"', '"guarded":true,"mode"'));
}

const patch = (path: string) => `*** Begin Patch\n*** Update File: ${path}\n@@\n+new\n*** End Patch`;

const editCalls: Record<HostName, (path: string) => [string, Json]> = {
  claude: (file_path) => ["Edit", { file_path }],
  codex: (path) => ["apply_patch", { command: patch(path) }],
  copilot: (path) => ["edit", { path }],
  gemini: (file_path) => ["replace", { file_path }],
  grok: (file_path) => ["write", { file_path }],
  hermes: (path) => ["patch", { path }],
  opencode: (file_path) => ["edit", { file_path }],
  qwen: (file_path) => ["edit", { file_path }],
  pi: (file_path) => ["edit", { file_path }],
};

const toolEvents: Partial<Record<HostName, string>> = {
  copilot: "preToolUse",
  gemini: "BeforeTool",
  hermes: "pre_tool_call",
  opencode: "tool.execute.before",
  pi: "tool_call",
};

let edits = 0;

export class Editor extends StandIn {
  static async start(team: Team, name: string, host: HostName = "claude", cwd = team.project): Promise<Editor> {
    const editor = new Editor(team, host, { env: { BELAY_AS: name }, cwd });
    await editor.prompt();
    return editor;
  }

  /** What the hook before a tool's call prints. */
  ask(tool_name: string, tool_input: Json, fields?: Json): Promise<Json> {
    return this.hook(toolEvents[this.host] ?? "PreToolUse", { tool_name, tool_input, ...fields });
  }

  askToEdit(path: string): Promise<Json> {
    return this.ask(...editCalls[this.host](path));
  }

  /** Makes a call unless it is refused, in which case it gives the reason. A path that starts with `-` is deleted. */
  async call(tool_name: string, tool_input: Json, paths: string[], fields?: Json): Promise<string> {
    const reply = await this.ask(tool_name, tool_input, fields);
    if (reply) return (reply.hookSpecificOutput ?? reply).permissionDecisionReason ?? reply.reason ?? reply.refusal;
    for (const path of paths) {
      if (path.startsWith("-")) rmSync(resolve(this.cwd, path.slice(1)));
      else this.team.write(resolve(this.cwd, path), `edit ${++edits}\n`);
    }
    this.heard += await this.fire("toolEnd", { tool_name, tool_input, ...fields });
    return "";
  }

  /** What the ends of its calls have handed it. */
  heard = "";

  edit(path: string, fields?: Json): Promise<string> {
    return this.call(...editCalls[this.host](path), [path], fields);
  }

  shell(command: string): Promise<string> {
    return this.call("Bash", { command }, []);
  }
}

/** `PATH NAME HOW` for each. */
export async function files(team: Team, ...paths: string[]): Promise<string[]> {
  return (await team.json(["files", ...paths])).map(({ path, name, how }) => `${path} ${name} ${how}`);
}

export const hookLog = (team: Team) =>
  existsSync(`${team.state}/hooks.log`) ? readFileSync(`${team.state}/hooks.log`, "utf8") : "";
