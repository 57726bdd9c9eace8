/** Any host's conversation in one form. */
import { deliveredIn, ownPromptPrefix } from "../delivery/frame.ts";
import { orUndefined } from "../errors.ts";
import { fields, text } from "../hosts/transcript-parts.ts";
import type { Item, Part } from "../hosts/transcript-profile.ts";
import { isWatchdogPrompt } from "../pane/lines.ts";

export const roles = ["user", "agent", "tool", "belay"] as const;

export interface Entry {
  /** Null where the host keeps no times. */
  at: string | null;
  role: (typeof roles)[number];
  text: string;
  tool: string | null;
}

/** The arguments that say what a call is about, the most telling first. */
const tellingArguments = [
  "command",
  "cmd",
  "file_path",
  "filePath",
  "notebook_path",
  "pattern",
  "query",
  "url",
  "path",
  "description",
];

/** Any other arguments may hold a whole file. */
const argumentsCharactersMax = 300;

function aboutCall(input: unknown): string {
  const given = [input, ...tellingArguments.map((name) => fields(input)[name])];
  const telling = given.map(text).find(Boolean);
  if (telling?.startsWith("*** Begin Patch")) return telling.match(/(?<=^\*\*\* \w+ File: ).*/gm)?.join(", ") ?? "";
  const json = telling ?? orUndefined(() => JSON.stringify(input ?? {})) ?? "";
  if (telling || json.length <= argumentsCharactersMax) return json === "{}" ? "" : json;
  return `${json.slice(0, argumentsCharactersMax)}…`;
}

type Said = Pick<Entry, "role" | "text"> & { tool?: string };

function saidIn(part: Part): Said[] {
  if (part.kind === "call") return [{ role: "tool", tool: part.tool || "tool", text: aboutCall(part.input) }];
  const said = part.text.trim();
  if (part.kind === "answer" || part.kind === "failure") return said ? [{ role: "agent", text: said }] : [];
  const mail = deliveredIn(said);
  if (mail.length > 0) return mail.map((message) => ({ role: "belay", text: message }));
  // A host may put a line of its own before Belay's.
  const ownAt = part.kind === "context" ? said.indexOf(`\n${ownPromptPrefix} `) + 1 : 0;
  const own = said.slice(ownAt);
  if (own.startsWith(`${ownPromptPrefix} `)) return [{ role: "belay", text: own.slice(ownPromptPrefix.length + 1) }];
  if (isWatchdogPrompt(said)) return [{ role: "belay", text: said }];
  return said && part.kind === "prompt" ? [{ role: "user", text: said }] : [];
}

/** The oldest first. Instructions, reasoning and tools' output give none. */
export function entriesOf({ at, parts }: Item): Entry[] {
  const said = parts.flatMap(saidIn);
  const time = said.length > 0 && at ? (orUndefined(() => new Date(at).toISOString()) ?? null) : null;
  return said.map(({ role, text, tool }) => ({
    at: time,
    role,
    text: text.toWellFormed(),
    tool: tool?.toWellFormed() ?? null,
  }));
}
