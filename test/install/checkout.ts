import { cpSync } from "node:fs";
import { basename, dirname } from "node:path";
import { execaSync } from "execa";
import type { Running } from "../support/running.ts";
import { repository, Team } from "../support/team.ts";

/** What this machine needs to reach its npm registry, and nothing else of its environment. */
const registryAccess = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(npm_config_(registry|cafile)|(https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
    ),
  ),
  npm_config_userconfig: execaSync`npm config get userconfig`.stdout,
  npm_config_globalconfig: execaSync`npm config get globalconfig`.stdout,
};

const npmFolder = dirname(Bun.which("npm") ?? "");

/** Runs a script that must succeed, with npm on its PATH and the cache in `team`'s home unless `env` names one. */
export async function withNpm(team: Team, script: string, env: Record<string, string> = {}): Promise<Running> {
  const own = { PATH: `${team.env.PATH}:${npmFolder}`, npm_config_cache: `${team.home}/.npm` };
  const result = await team.shell(`set -e; ${script}`, { env: { ...registryAccess, ...own, ...env } });
  if (result.code !== 0) throw new Error(`${script} gave ${result.code}: ${result.stdout}${result.stderr}`);
  return result;
}

/** A team whose project is the working tree as a fresh clone would have it: committed, with nothing installed. */
export async function freshCheckout(): Promise<Team> {
  const team = new Team();
  const filter = (path: string) => path === repository || !["node_modules", "dist", ".git"].includes(basename(path));
  cpSync(repository, team.project, { recursive: true, filter });
  await withNpm(team, "git init -q; git add -A; git -c user.name=t -c user.email=t@t commit -qm all");
  return team;
}
