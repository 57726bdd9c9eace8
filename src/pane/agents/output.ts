/** Where an agent's output goes when that is not straight to its pane. Only Linux says. */
import { quote } from "shlex";
import { baseName } from "../../process/match.ts";
import { readCwd } from "../../process/read.ts";
import type { Process } from "../../process/source.ts";
import { readTable } from "../../process/table.ts";
import { nodeFs, readLink } from "../../runtime/files.ts";
import { cString, native, systemError } from "../../runtime/libc.ts";

export interface Output {
  /** `tee` also shows it in the pane. `elsewhere` is another command or a device, and is not set up again. */
  to: "tee" | "file" | "elsewhere";
  files: string[];
  /** Its errors go the same way. */
  errors: boolean;
}

const popen = native("popen", ["buffer", "buffer"], "isize");
const fopen = native("fopen", ["buffer", "buffer"], "isize");
const fileno = native("fileno", ["isize"]);
const dup2 = native("dup2", ["i32", "i32"]);

export function streamOf(pid: number, fd: number): string | undefined {
  return readLink(`/proc/${pid}/fd/${fd}`);
}

export const isTerminal = (stream = "") => /^\/dev\/(pts\/|tty)/.test(stream);
export const isPiped = (pid: number) =>
  [streamOf(pid, 0), streamOf(pid, 1)].some((stream) => stream !== undefined && !isTerminal(stream));
const isFile = (path: string) => /^\/(?!dev\/|proc\/)/.test(path) && !path.endsWith(" (deleted)");

export function isTee({ argv }: Process): boolean {
  return baseName(argv[0] ?? "") === "tee";
}

export function readOutput({ pid }: Process): Output | undefined {
  const stream = streamOf(pid, 1);
  if (!stream || isTerminal(stream)) return undefined;
  const errors = streamOf(pid, 2) === stream;
  if (isFile(stream)) return { to: "file", files: [stream], errors };
  const tee = readTable().processes.find((it) => isTee(it) && streamOf(it.pid, 0) === stream);
  const folder = tee && isTerminal(streamOf(tee.pid, 1)) && readCwd(tee.pid);
  if (!tee || !folder) return { to: "elsewhere", files: [], errors };
  const { resolve } = process.getBuiltinModule("node:path");
  // An agent that starts its own tee will do so again.
  const named = tee.ppid === pid ? [] : tee.argv.slice(1).filter((word) => !word.startsWith("-"));
  return { to: "tee", files: named.map((word) => resolve(folder, word)).filter(isFile), errors };
}

/** Changes with each write that the screen does not show. */
export function outputPulse(output: Output | undefined): number | undefined {
  try {
    return output?.to === "file" ? nodeFs().statSync(output.files[0] as string).mtimeMs : undefined;
  } catch {
    return undefined;
  }
}

/** Sends this process's output there. It appends, since the old log tells why the agent had to be restarted. */
export function redirectTo({ to, files, errors }: Output): void {
  if (files.length === 0) return;
  const stream =
    to === "tee"
      ? popen(cString(`exec tee -a ${files.map(quote).join(" ")}`), cString("we"))
      : fopen(cString(files[0] as string), cString("ae"));
  if (!stream) throw systemError(`write ${files.join(", ")}`);
  for (const fd of errors ? [1, 2] : [1]) dup2(fileno(stream), fd);
}
