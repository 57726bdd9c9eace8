/** What the hosts' setup profiles have in common. */
import { resolve } from "node:path";
import { quote } from "shlex";
import { env } from "../env.ts";
import { homeDir } from "../paths.ts";
import type { Entry } from "../setup/entries.ts";
import { installedProgram } from "../setup/settings.ts";
import { hostHooks } from "./hooks.ts";
import type { HostName } from "./profile.ts";
import type { Caveat } from "./setup-profile.ts";

/** A hook gives up by itself within a few seconds, so this only ends one that has been stopped. */
export const hookSecondsMax = 15;

/** Sending and reading. Never `drain`, `pane` or `setup`, which run commands, nor what changes names or tokens. */
export const approvedCommands = [
  "send",
  "inbox",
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

/** The folder that `variable` names, else `usual` in the home folder. */
export function hostFolder(variable: string, usual: string): string {
  return resolve(env(variable)?.replace(/^~(?=\/|$)/, homeDir) ?? `${homeDir()}/${usual}`);
}

/** An entry under `hooks` for each of the host's events. */
export function hookEntries(host: HostName, item: (command: string, event: string) => unknown): Entry[] {
  return Object.keys(hostHooks[host].events).map((event) => ({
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
