import { quote } from "shlex";
import type { Entry } from "../edit/entries.ts";
import { installedProgram } from "../paths.ts";
import type { HookProfile } from "./hook-profile.ts";
import type { HostName } from "./profile.ts";
import type { Caveat } from "./setup-profile.ts";

/** A hook gives up by itself within a few seconds, so this only ends one that has been stopped. */
export const hookSecondsMax = 15;

/** Sending, reading and tasks. Never `drain`, `pane` or `setup`, which run commands, nor what changes names or tokens. */
export const approvedCommands = [
  "send",
  "inbox",
  "status",
  "files",
  ...["add", "take", "done", "fail", "cancel", "give", "list", "show"].map((verb) => `task ${verb}`),
  "hub send",
  "hub inbox",
  "hub who",
  "hub rooms",
  "hub log",
  "hub show",
];

/** Belay as the first word of a shell command. */
export function belayWord(): string {
  return quote(installedProgram());
}

/** Each as the rules spell it, and plainly, as hints and the watchdog's line do. */
export function approvedLines(...more: string[]): string[] {
  return [belayWord(), "belay"].flatMap((belay) => [...approvedCommands, ...more].map((words) => `${belay} ${words}`));
}

/** An entry under `hooks` for each of the host's events. */
export function hookEntries(
  host: HostName,
  { events }: HookProfile,
  item: (command: string, event: string) => unknown,
): Entry[] {
  return Object.keys(events).map((event) => ({
    path: ["hooks", event],
    item: item(`${belayWord()} hook ${host} ${event}`, event),
  }));
}

/** A hook in Claude Code's shape, which most hosts have taken up. */
export function hookGroup(command: string, timeout = hookSecondsMax) {
  return { hooks: [{ type: "command", command, timeout }] };
}

export const wholeSandbox: Caveat = {
  detail: "its sandbox holds its hooks too, and they need more than the mail folder, which is all that Belay grants",
  fix: "set it up inside the sandbox with a BELAY_HOME there, and BELAY_URL and BELAY_TOKEN for belay hub serve",
};
