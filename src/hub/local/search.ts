import { UsageError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { withinBatch } from "./messages.ts";
import { lastSeq } from "./queue.ts";
import { inTurns, stepRowsMax } from "./upkeep.ts";

/** More words than this is a pasted document, not a search. */
const termsMax = 64;

function unindexed(db: Database, limit: number) {
  const sql = "SELECT seq, bytes FROM messages WHERE seq > (SELECT seq FROM indexed) ORDER BY seq LIMIT ?";
  return db.all<{ seq: number; bytes: number }>(sql, limit);
}

/** Indexes what was stored before the call. Waiting for what comes later could go on for as long as others send. */
export async function updateIndex(db: Database): Promise<void> {
  const last = lastSeq(db);
  if (unindexed(db, 1).length === 0) return;
  await inTurns(db, () => {
    const until = withinBatch(unindexed(db, stepRowsMax)).at(-1)?.seq;
    if (until === undefined) return false;
    db.run(
      "INSERT INTO search (rowid, body) SELECT seq, body FROM messages WHERE seq > (SELECT seq FROM indexed) AND seq <= ?",
      until,
    );
    db.run("UPDATE indexed SET seq = ?", until);
    return until < last;
  });
}

/** Call it before deleting the message. */
export function unindex(db: Database, seq: number): void {
  db.run(
    `INSERT INTO search (search, rowid, body) SELECT 'delete', seq, body FROM messages
     WHERE seq = ? AND seq <= (SELECT seq FROM indexed)`,
    seq,
  );
}

/** Scripts that put no spaces between words, which the index therefore cannot split. */
const unspaced =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** A search's words and phrases, and the terms that must be looked for letter by letter. */
export function searchTerms(text: string): { words: string[]; literals: string[] } {
  const terms = [...text.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
  if (terms.length > termsMax) throw new UsageError(`a search has at most ${termsMax} words`, { hint: "use fewer" });
  const isLiteral = (term: string) => unspaced.test(term) || !/[\p{L}\p{N}]/u.test(term);
  const distinct = [...new Set(terms)];
  return { words: distinct.filter((term) => !isLiteral(term)), literals: distinct.filter(isLiteral) };
}

/**
 * Makes an FTS5 query of a search's words. Every term must match. Only `"a phrase"` and a final `*` mean anything, so
 * no search is a syntax error.
 */
export function parseSearch(text: string): { match: string; literals: string[] } {
  const { words, literals } = searchTerms(text);
  const match = words.map(
    (term) => `"${term.replaceAll('"', '""').replaceAll("\0", " ")}"${term.endsWith("*") ? "*" : ""}`,
  );
  return { match: match.join(" "), literals };
}
