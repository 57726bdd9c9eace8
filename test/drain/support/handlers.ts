import { existsSync, readFileSync } from "node:fs";
import type { Json } from "../../support/running.ts";
import type { Team } from "../../support/team.ts";

export const idle = "session.idle";
export const disposed = "server.instance.disposed";

export function handler(name: string, on: string[], script: string, more = ""): string {
  const run = JSON.stringify(["sh", "-c", script]);
  return `[[drain.handlers]]\nname = "${name}"\non = ${JSON.stringify(on)}\nrun = ${run}\n${more}\n`;
}

export const recorder = (on = [idle, disposed]) => handler("record", on, "cat >> ~/events");

/** A file in the team's home, or nothing if it is not there yet. */
export function read(team: Team, name: string): string {
  return existsSync(`${team.home}/${name}`) ? readFileSync(`${team.home}/${name}`, "utf8") : "";
}

/** What `recorder` has been given. */
export function events(team: Team): Json[] {
  return read(team, "events")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export const types = (team: Team) => events(team).map(({ type }) => type);
