/** The ways in which people are told of a need, when each is due, and what it says. Pure. */
import { digest } from "#runtime/digest";
import type { Config } from "../../config/load.ts";
import { oneLine } from "../../text/escape.ts";
import { shortened } from "../../text/shortened.ts";
import type { StoredNeed } from "../store.ts";

/** Its person may be right there to answer. */
const askingDelayMs = 30_000;

/** A host's last hook, which says that it quit, can come after its exit. */
const deathDelayMsMin = 600;

/** With the rest of a message, these fit ntfy's 4,096 bytes in any script. */
const reasonCharactersMax = 300;
const detailCharactersMax = 800;

export interface CommandRoute {
  /** A route that is edited is another route. */
  key: string;
  /** Its arguments can hold a secret, so only its place in the config and its program are shown. */
  label: string;
  run: string[];
  after?: number;
  detail?: boolean;
}

/** Mail to each person, and a message on each client of the agent's tmux server, need no config. */
export type Route = CommandRoute | { key: "mail" | "tmux"; label: string; after?: undefined };

export const builtInRoutes: Route[] = [
  { key: "mail", label: "the mail to people" },
  { key: "tmux", label: "the message in tmux" },
];

export function commandRoutes({ alerts = [], pane }: Config): CommandRoute[] {
  const listed = alerts.map((alert, index) => ({ ...alert, place: `alert ${index + 1}` }));
  const all: typeof listed = [...listed, ...(pane?.alert ? [{ run: pane.alert, place: "pane.alert" }] : [])];
  const routes = all.map(({ place, run, after, detail = false }) => {
    const key = digest(JSON.stringify([run, after, detail]));
    return { key, label: `${place} (${oneLine(run[0] ?? "")})`, run, after, detail };
  });
  return routes.filter(({ key }, index) => routes.findIndex((it) => it.key === key) === index);
}

export function dueAt({ kind, since }: Pick<StoredNeed, "kind" | "since">, { after }: Pick<Route, "after">): number {
  const delayMs = after ?? (kind === "approval" || kind === "question" ? askingDelayMs : 0);
  return since + Math.max(delayMs, kind === "dead" ? deathDelayMsMin : 0);
}

const shortLine = (text: string, charactersMax: number) => shortened(oneLine(text), charactersMax);

export type Notice = Pick<
  StoredNeed,
  "id" | "kind" | "status" | "name" | "host" | "pane" | "reason" | "tool" | "detail"
> & {
  /** Its pane as tmux lists it, such as `work:0.1`, where a watchdog knows that. */
  target?: string;
};

/** One line, which begins with a word of Belay's, so that no program takes it for a flag or a file. */
export function messageOf(need: Notice, { where = true, detail = false } = {}): string {
  const { status, name, host, pane, target, reason, tool } = need;
  const who = name && host ? `${name} (${host})` : (name ?? host ?? "the team");
  const head = `${status}: ${oneLine(who)}${where && pane ? ` in ${target ? `${oneLine(target)} (${pane})` : pane}` : ""}`;
  const why = shortLine(reason, reasonCharactersMax);
  if (!detail || !need.detail) return `${head}: ${why}`;
  const what = shortLine(tool ? `${tool}: ${need.detail}` : need.detail, detailCharactersMax);
  return need.detail.includes(reason) ? `${head}: ${what}` : `${head}: ${why}: ${what}`;
}
