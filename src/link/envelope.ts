/** A batch of changes as bytes, and back. */
import * as v from "valibot";
import { orUndefined } from "../errors.ts";
import { Change, describeIssue, Machine, wireVersion } from "./changes.ts";

/** JSON can make a body six times as long, and a full batch may come before it. */
export const envelopeBytesMax = 8 * 1024 * 1024;

const Versioned = v.object({ v: v.number() });
const Envelope = v.object({
  machine: Machine,
  changes: v.array(v.unknown()),
  tasks: v.optional(v.array(v.unknown()), []),
});

export interface Opened {
  machine?: Machine;
  changes: Change[];
  /** Each with bytes that can be opened again, by a later release. */
  refused: { reason: string; bytes: Uint8Array }[];
}

/** Tasks have a field of their own, which an older Belay passes over. Among the changes it would warn of each. */
export function seal(machine: Machine, all: unknown[]): Uint8Array {
  const isTask = (change: unknown) => (change as { type?: unknown } | null)?.type === "task";
  const { changes = [], tasks } = Object.groupBy(all, (change) => (isTask(change) ? "tasks" : "changes"));
  return Buffer.from(JSON.stringify({ v: wireVersion, machine, changes, tasks }));
}

/** Gives a way to tell a machine's envelopes by their first bytes. */
export function sealedBy(machine: Machine): (bytes: Uint8Array) => boolean {
  const start = Buffer.from(seal(machine, [])).subarray(0, -"]}".length);
  return (bytes) => start.equals(bytes.subarray(0, start.length));
}

const decoder = new TextDecoder("utf-8", { fatal: true });

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch {
    return undefined;
  }
}

export function open(bytes: Uint8Array): Opened {
  const refuse = (reason: string) => ({ changes: [], refused: [{ reason, bytes }] });
  if (bytes.length > envelopeBytesMax) return refuse("it is too large");
  const json = parseJson(bytes);
  if (!v.is(Versioned, json)) return refuse("it is not one of Belay's changes");
  if (json.v !== wireVersion)
    return refuse(`it has version ${json.v}, and this Belay reads ${wireVersion}: upgrade it`);
  const envelope = v.safeParse(Envelope, json);
  if (!envelope.success) return refuse(describeIssue(envelope.issues));
  const { machine } = envelope.output;
  const checked = [...envelope.output.tasks, ...envelope.output.changes].map((change) => ({
    change,
    ...v.safeParse(Change, change, { abortEarly: true }),
  }));
  const bad = checked.filter(({ success }) => !success);
  const issues = bad[0]?.issues;
  const changes = checked.flatMap((one) => (one.success ? [one.output] : []));
  if (!issues) return { machine, changes, refused: [] };
  const unread = bad.map(({ change }) => change);
  // JSON can be nested too deeply to be written again.
  const aside = orUndefined(() => seal(machine, unread)) ?? bytes;
  return { machine, changes, refused: [{ reason: describeIssue(issues), bytes: aside }] };
}
