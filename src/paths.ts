import { env } from "./env.ts";

export function homeDir(): string {
  return env("HOME") ?? process.getBuiltinModule("node:os").userInfo().homedir;
}

function absolute(path: string): string {
  // Hosts' settings and env files pass `~` through unexpanded.
  if (path === "~" || path.startsWith("~/")) return homeDir() + path.slice(1);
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

export function configFile(): string {
  return absolute(env("BELAY_CONFIG") ?? `${configHome()}/belay/config.toml`);
}
