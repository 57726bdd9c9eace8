import { UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, type Mode, modes } from "../hosts/profile.ts";

/** The modes that a host can run in, its default first. */
export function modesOf(host: HostName): [Mode, ...Mode[]] {
  const { wake, monitor } = hosts[host].hooks;
  const possible: Record<Mode, unknown> = { live: wake, turn: true, monitor };
  return modes.filter((mode) => possible[mode]) as [Mode, ...Mode[]];
}

export function modeLabel(mode: Mode): string {
  return mode === "monitor" ? "monitor (BETA)" : mode;
}

export function checkMode(host: HostName, mode: Mode | undefined): void {
  if (mode === undefined || modesOf(host).includes(mode)) return;
  throw new UsageError(`${host} has no ${mode} mode`, {
    hint: `its modes: ${modesOf(host).map(modeLabel).join(", ")}`,
  });
}
