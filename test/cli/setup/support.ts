import { readdirSync, readFileSync, statSync } from "node:fs";
import type { Team } from "../../support/team.ts";

export const allHosts = ["claude", "codex", "gemini", "opencode", "grok", "hermes", "copilot", "qwen", "pi"];

export const read = (path: string) => readFileSync(path, "utf8");

/** Every file and folder of the home folder and the project, but for Belay's state and caches. */
export function snapshot(team: Team): Record<string, string> {
  const paths = [team.home, team.project].flatMap((top) =>
    readdirSync(top, { recursive: true }).map((path) => `${top}/${path}`),
  );
  return Object.fromEntries(
    paths
      .filter((path) => !/\/\.(local|cache)(\/|$)/.test(path))
      .map((path) => [path, statSync(path).isFile() ? read(path) : "a folder"]),
  );
}

export async function git(team: Team, script: string): Promise<string> {
  const { code, stdout, stderr } = await team.shell(
    `git() { command git -c user.name=t -c user.email=t@t "$@"; }; ${script}`,
  );
  if (code !== 0) throw new Error(stderr);
  return stdout;
}
