/** What hooks do about an agent's tasks, and the questions that wait for it. */
import type { Hooked } from "../agents/record.ts";
import type { Session } from "../agents/sessions.ts";
import { belayCommand } from "../delivery/command.ts";
import { escapeBody } from "../delivery/frame.ts";
import { UnknownError } from "../errors.ts";
import type { Hub } from "../hub/hub.ts";
import { finalCharactersMax } from "../hub/limits.ts";
import { sameName } from "../hub/names.ts";
import { endTurn, owed } from "../hub/operations/owed.ts";
import type { Owed } from "../hub/owed/owed.ts";

/** With the rules, these leave half of a hook's text for mail. */
const listedMax = 8;
const textBytesMax = 200;

/** An older server has no such route. A name that the hub has lost fails the hook's next call too. */
function ifKnown(error: unknown): undefined {
  if (!(error instanceof UnknownError)) throw error;
  return undefined;
}

/** A hook's own text may be only the last part, or start before the reminder. A transcript can lag its hook. */
async function finalTextOf(session: Session, said = ""): Promise<string> {
  const read = await (await import("../transcript/read.ts")).finalText(session).catch(() => undefined);
  const [whole, own] = [read?.trim(), said.trim()];
  return whole && (whole.endsWith(own) || own.endsWith(whole)) ? whole : own;
}

/** Gives whether the agent now has a reminder in its mail. */
export async function remindAtTurnEnd(hub: Hub, { name, session, observed }: Hooked, said?: string): Promise<boolean> {
  const { reminded, personal } = observed.turn;
  // In a turn that a person prompted, the final text is for that person and stays private.
  const final = reminded && !personal ? await finalTextOf(session, said) : undefined;
  const input = { final: final?.slice(0, finalCharactersMax).toWellFormed(), belay: belayCommand() };
  return (await hub.call(endTurn, input, { name }).catch(ifKnown))?.reminded ?? false;
}

function line({ id, kind, from, to, owner, text }: Owed, name: string): string {
  const start = new TextDecoder().decode(Buffer.from(escapeBody(text)).subarray(0, textBytesMax), { stream: true });
  if (!sameName(owner, name)) return `- You wait for ${kind} ${id}, given to ${owner ?? to}: ${start}`;
  return `- ${kind === "task" ? `Your task ${id}, from ${from}` : `${from} waits for your reply to ${id}`}: ${start}`;
}

/** For an agent that has lost its conversation, or has just come back to it. What it has yet to get comes as mail. */
export async function recallOwed(hub: Hub, name: string): Promise<string | undefined> {
  const all = (await hub.call(owed, { name }).catch(ifKnown))?.owed ?? [];
  const { own = [], asked = [] } = Object.groupBy(all, ({ owner }) => (sameName(owner, name) ? "own" : "asked"));
  const open = [...own.filter(({ state }) => state === "taken"), ...asked];
  if (open.length === 0) return undefined;
  const belay = belayCommand();
  return [
    `Still open, with the start of each. To read one whole: ${belay} hub show ID`,
    ...open.slice(0, listedMax).map((it) => line(it, name)),
    ...(open.length > listedMax ? [`- And ${open.length - listedMax} more: ${belay} task list ${name}`] : []),
  ].join("\n");
}
