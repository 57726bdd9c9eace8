import { env } from "./env.ts";
import { UsageError } from "./errors.ts";

/** A container may run with no HOME, under an id that has no account. */
class NoHomeError extends UsageError {}

export function homeDir(): string {
  try {
    return env("HOME") ?? process.getBuiltinModule("node:os").userInfo().homedir;
  } catch (cause) {
    const hint = "set HOME; for messages alone, BELAY_HOME is enough";
    throw new NoHomeError("this user has no home folder", { hint, cause });
  }
}

/** Settings and env files pass `~` through unexpanded. */
export const expandHome = (path: string) => (path === "~" || path.startsWith("~/") ? homeDir() + path.slice(1) : path);

function absolute(typed: string): string {
  const path = expandHome(typed);
  return path.startsWith("/") ? path : process.getBuiltinModule("node:path").resolve(path);
}

/** The XDG specification says to ignore a relative value, which would also point into the project. */
function xdgDir(variable: string, fallback: string): string {
  const value = env(variable);
  return value?.startsWith("/") ? value : `${homeDir()}/${fallback}`;
}

export function configHome(): string {
  return xdgDir("XDG_CONFIG_HOME", ".config");
}

export function stateDir(): string {
  return absolute(env("BELAY_HOME") ?? `${xdgDir("XDG_STATE_HOME", ".local/state")}/belay`);
}

/** The only folder that a sandbox is granted. Trust nothing in it. */
export function mailDir(state = stateDir()): string {
  return `${state}/mail`;
}

export function privateStoreFile(state = stateDir()): string {
  return `${state}/private.db`;
}

export function configFile(): string {
  const named = env("BELAY_CONFIG");
  if (named) return absolute(named);
  try {
    return `${configHome()}/belay/config.toml`;
  } catch (error) {
    // The config is optional, and this reads as an empty one.
    if (error instanceof NoHomeError) return "/dev/null";
    throw error;
  }
}

/** The path that hooks and agents run Belay by. It stays the same when Belay moves or is upgraded. */
export function installedProgram(): string {
  return `${stateDir()}/bin/belay`;
}
