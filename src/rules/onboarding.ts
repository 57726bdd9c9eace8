import { quote } from "shlex";
import template from "../../rules/onboarding.md" with { type: "text" };
import type { HostName, Mode } from "../hosts/profile.ts";
import { installedProgram } from "../setup/settings.ts";

export interface Newcomer {
  host: HostName;
  mode: Mode;
  name: string;
  room: string;
  session?: string;
}

/** All that a session is told at its start. */
export function onboarding({ name, room }: Newcomer): string {
  const arrival = "Mail is handed to you as it arrives, so do not poll for it.";
  const values: Record<string, string> = { name, room, arrival, belay: quote(installedProgram()) };
  return template.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "").trimEnd();
}
