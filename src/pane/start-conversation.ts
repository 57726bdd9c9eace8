/** Which conversation a start opens, and what to say when that is not the one that the name had. */
import { sessionsById } from "../agents/sessions.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import type { Database } from "../store/database.ts";
import { type Entry, recordOf } from "../team/roster.ts";
import { prompted } from "./agents/attempts.ts";
import type { Launch } from "./agents/launch.ts";
import { splitArgs } from "./agents/split-args.ts";
import { freshStartPrompt, watchdogLines } from "./lines.ts";
import type { StartRequest } from "./start-request.ts";

/** The conversation that a name last had. */
interface Past {
  host: HostName;
  conversation: string;
  task?: string;
  /** It ended with work unfinished. */
  cutShort: boolean;
  /** Nothing was seen to be said in it. Hosts keep no such conversation. */
  empty: boolean;
}

export interface Way {
  argv: string[];
  /** The conversation that it resumes, and the line which shows that that is back. */
  conversation?: string;
  sign?: RegExp;
  /** What is left to type once it is up. */
  notice?: string;
}

export function pastOf(db: Database, entry: Entry | undefined): Past | undefined {
  if (!entry?.conversation) return undefined;
  const { host, conversation } = entry;
  const runs = sessionsById(db, host, conversation);
  const { observed } = recordOf(db, entry) ?? {};
  const hadTurn = db.get("SELECT 1 FROM sessions WHERE host = ? AND id = ? AND turnAt NOT NULL", host, conversation);
  const empty = runs.length > 0 && !hadTurn && runs.every(({ scanned }) => scanned === 0);
  const cutShort = Boolean(observed?.cutShort || observed?.turn.open || observed?.trouble);
  return { host, conversation, task: runs[0]?.task ?? undefined, cutShort, empty };
}

/** Best first. An agent that was at rest gets no prompt unless its host needs one, since a turn costs tokens. */
export function waysToStart({ host, resume, prompt }: StartRequest, { program, args }: Launch, past?: Past): Way[] {
  const profile = hosts[host].screen;
  const { flags, spent } = splitArgs(args, profile.grammar);
  const named = hosts[host].process.resumeId(args);
  const orIdle = (line: string) => (profile.needsFirstPrompt ? line : undefined);
  const greeting = spent.length === 0 && !args.includes("--") ? orIdle(watchdogLines.started) : undefined;
  const asGiven = prompted(profile, [...program, ...args], prompt || greeting, named !== undefined);
  if (!resume || past?.host !== host) return [asGiven];

  const { conversation, task, cutShort, empty } = past;
  const line = prompt || (cutShort ? watchdogLines.restarted : orIdle(watchdogLines.back));
  const resumed = prompted(profile, [...program, ...profile.resume(flags, conversation)], line, true);
  const lost = prompt || freshStartPrompt(cutShort ? task : undefined);
  const fresh = empty ? asGiven : prompted(profile, [...program, ...(profile.fresh?.(flags) ?? flags)], lost, false);
  return [{ ...resumed, conversation, sign: empty ? undefined : profile.resumed }, fresh];
}

/** `why` is how the resume failed, and `now` the conversation that the agent's hooks have reported since. */
export function lossOf(
  { name, host, resume, args }: StartRequest,
  past: Past | undefined,
  { why }: { why?: string },
  now: string | null,
): { what: string; hint?: string } | undefined {
  if (!past) return undefined;
  const { conversation, empty } = past;
  const again = `belay pane start ${name} --host ${past.host} -- ${hosts[past.host].screen.resume([], conversation).join(" ")}`;
  const hint = `to go back to it: belay pane stop ${name} && ${again}`;
  if (!resume) {
    if (hosts[host].process.resumeId(args) || now === conversation) return undefined;
    return { what: "this is a new conversation, and --resume would have gone on with its last", hint };
  }
  const cause =
    past.host !== host ? `it was with ${past.host}` : (why ?? (now !== conversation && `${host} opened another`));
  if (!cause) return undefined;
  const what = `its conversation ${conversation} could not be resumed (${empty ? "nothing was said in it" : cause}), so this is a new one`;
  return { what, hint: empty ? undefined : hint };
}
