import { RefusedError } from "../../errors.ts";
import { oneLine } from "../../text/escape.ts";
import { wallMs } from "../../time.ts";
import type { ReadOptions } from "../hub.ts";
import type { NameRow } from "./names.ts";
import type { Parts } from "./parts.ts";

interface StreamRow {
  reader: number;
  holder: number;
  key: string;
  instance: string | null;
}

function streamOf({ db }: Parts, member: number): StreamRow | undefined {
  return db.get("SELECT reader, holder, key, instance FROM streams WHERE member = ?", member);
}

export function liveStream(parts: Parts, member: number): StreamRow | undefined {
  const stream = streamOf(parts, member);
  return stream && parts.holders.isAlive(stream.holder) ? stream : undefined;
}

export function holdName(
  parts: Parts,
  member: NameRow,
  reader: number,
  wanted: NonNullable<ReadOptions["stream"]>,
): void {
  const held = liveStream(parts, member.id);
  if (held && held.key !== wanted.key) {
    const holder = held.instance ? `instance ${oneLine(String(held.instance))}` : "a service";
    throw new RefusedError(`"${member.name}" already has a live watcher, held by ${holder}`, {
      hint: "a name has one stream: end that watcher, use another name with --as, or read once with belay inbox",
    });
  }
  const values = [member.id, reader, parts.holders.own(), wanted.key, wanted.instance];
  parts.db.run("INSERT OR REPLACE INTO streams VALUES (?, ?, ?, ?, ?)", ...values);
}

export function holdsName(parts: Parts, member: number, reader: number): boolean {
  return streamOf(parts, member)?.reader === reader;
}

export function releaseName({ db }: Parts, member: number, reader: number): void {
  if (db.run("DELETE FROM streams WHERE member = ? AND reader = ?", member, reader) === 0) return;
  // A watcher leaves just after its agent, and must not bring it back online.
  const sql = "UPDATE names SET seen_at = ? WHERE id = ? AND coalesce(state, '') NOT IN ('dead', 'ended')";
  db.run(sql, wallMs(), member);
}
