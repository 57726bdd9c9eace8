import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";

const folder = resolve(import.meta.dir, "../../node_modules/.cache/newer-nats");

/** The path of a nats-server 2.10 or later: the one on PATH if it is new enough, or else Debian 13's, installed once. */
export function newerNatsServer(): string {
  const installed = `${folder}/nats-server`;
  if (existsSync(installed)) return installed;
  const own = Bun.which("nats-server");
  const version = own && /\d+\.\d+\.\d+/.exec(Bun.spawnSync([own, "--version"]).stdout.toString())?.[0];
  if (own && version && Bun.semver.satisfies(version, ">=2.10")) return own;

  mkdirSync(folder, { recursive: true });
  const { success, stderr } = Bun.spawnSync(["flock", folder, "sh", `${import.meta.dir}/newer-nats.sh`, installed]);
  if (success) return installed;
  throw new Error(`Cannot install Debian 13's nats-server. Put a nats-server 2.10 or later on PATH.\n${stderr}`);
}
