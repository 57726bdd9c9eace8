/** A team file starts programs, and agents can write it. So a person sees what it would run, after every change. */
import { createHash } from "node:crypto";
import { createInterface } from "node:readline/promises";
import { join } from "shlex";
import { isOperator } from "../agents/operator.ts";
import { RefusedError } from "../errors.ts";
import { log } from "../log.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { looking } from "../store/existing.ts";
import { openPrivateStore } from "../store/private.ts";
import { oneLine } from "../text/escape.ts";
import { after } from "../time.ts";
import type { Listed } from "./file.ts";

/** Time to read it all. After that, nobody is there. */
const answerMsMax = 10 * 60_000;

/** Nothing is left out or cut short. */
export function describeTeam(agents: Listed[]): string {
  const lines = agents.flatMap(({ name, host, args, dir, worktree, unattended, rooms, role, prompt }) => [
    `${name}: ${join([host, ...args])}`,
    ...[
      dir !== "." && `in ${dir}`,
      worktree && "in a worktree of its own, whose checkout runs the repository's git hooks",
      unattended && `unattended: mail wakes the project's ${host} agents even with their permission checks off`,
      rooms.length > 0 && `rooms: ${rooms.join(", ")}`,
      role && `role: ${role}`,
      prompt && `prompt: ${prompt}`,
    ].flatMap((line) => (line ? `  ${line}` : [])),
  ]);
  return lines.map(oneLine).join("\n  ");
}

async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const cancel = after(answerMsMax, () => terminal.close());
  try {
    return /^y(es)?$/i.test((await Promise.race([terminal.question(question), closed])).trim());
  } finally {
    cancel();
    terminal.close();
  }
}

/** Returns only if the file may be run. An answer that may be an agent's holds for this run alone. */
export async function requireTrust(
  project: string,
  { path, bytes, agents }: { path: string; bytes: Uint8Array; agents: Listed[] },
  { yes }: { yes: boolean },
): Promise<void> {
  const hash = createHash("sha256").update(bytes).digest("hex");
  const sql = "SELECT hash FROM trusted_files WHERE project = ? AND path = ?";
  const trusted = await looking((db) => db?.get<{ hash: string }>(sql, project, path)?.hash);
  if (trusted === hash) return;
  await log.info(`${oneLine(path)} ${trusted ? "has changed" : "is new"}, and runs:`, describeTeam(agents));
  if (!yes && !(isTerminal(0) && isTerminal(2) && (await agrees("Run this, now and until the file changes? [y/N] ")))) {
    throw new RefusedError("nothing was started, since the team file is not trusted", {
      hint: "answer y to belay up in a terminal, or run: belay up --yes",
    });
  }
  if (!isOperator()) return log.info("this may be running under an agent, so the answer holds for this run only");
  const db = await openPrivateStore();
  await db
    .write(() => db.run("REPLACE INTO trusted_files VALUES (?, ?, ?)", project, path, hash))
    .finally(() => db.close());
}
