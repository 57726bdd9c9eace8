/** What this process was started with, from before the runtime decoded or changed it. */
import { hidesDescriptors } from "#runtime/traits";
import type { Word } from "./c-data.ts";
import { isInheritable } from "./darwin/kernel.ts";
import { closeFile, exists, nodeFs, openFile, procLimits, readBytes, readLink } from "./files.ts";
import { isMac, native } from "./libc.ts";

const syscall = native("syscall", ["isize", "isize", "buffer", "isize"], "isize");
/** Called by number, since glibc before 2.30 and musl since 1.2.4 have no function of this name. */
const getdents64 = process.arch === "arm64" ? 61 : 217;

function rawWords(name: "cmdline" | "environ"): Uint8Array[] | undefined {
  const bytes = isMac || !exists("/proc/self/stat") ? undefined : readBytes(`/proc/self/${name}`, procLimits);
  if (!bytes) return undefined;
  const words: Uint8Array[] = [];
  for (let start = 0, end = bytes.indexOf(0); end >= 0; start = end + 1, end = bytes.indexOf(0, start)) {
    words.push(bytes.subarray(start, end));
  }
  return words;
}

/** The last words of the command line as their bytes, if decoding them lost any. */
export function exactWords(words: string[]): Word[] {
  return (words.some((word) => word.includes("\ufffd")) && rawWords("cmdline")?.slice(-words.length)) || words;
}

/** The environment with some variables set. */
export function environment(changes: Record<string, string>): Word[] {
  const decoder = new TextDecoder();
  const entries: Word[] = rawWords("environ") ?? Object.entries(process.env).map((pair) => pair.join("="));
  const nameOf = (entry: Word) => (typeof entry === "string" ? entry : decoder.decode(entry)).split("=", 1)[0] ?? "";
  const added = Object.entries(changes).map((pair) => pair.join("="));
  return [
    ...(added.length > 0 ? entries.filter((entry) => !Object.hasOwn(changes, nameOf(entry))) : entries),
    ...added,
  ];
}

/** The open descriptors past the standard three. `node:fs` would take a third of the start-up budget. */
export function extraDescriptors(): number[] {
  if (process.platform === "darwin")
    return nodeFs()
      .readdirSync("/dev/fd")
      .map(Number)
      .filter((fd) => fd > 2 && isInheritable(fd));
  const folder = openFile("/proc/self/fd");
  if (folder < 0) return [];
  const found: number[] = [];
  const entries = new Uint8Array(8192);
  const view = new DataView(entries.buffer);
  const read = () => syscall(getdents64, folder, entries, entries.length);
  for (let size = read(); size > 0; size = read()) {
    // A Linux directory entry has its length at byte 16 and its name from byte 19.
    for (let at = 0; at < size; at += view.getUint16(at + 16, true)) {
      found.push(Number(String.fromCharCode(...entries.subarray(at + 19, entries.indexOf(0, at + 19)))));
    }
  }
  closeFile(folder);
  return found.filter((fd) => fd > 2 && fd !== folder);
}

/** Of `open`, those that the runtime marked close-on-exec as it started, though they came from the caller. */
export function hiddenDescriptors(open: number[]): number[] {
  if (isMac || !hidesDescriptors) return [];
  const runtimes = new RegExp(`^(anon_inode:|/proc/${process.pid}/|/dev/u?random$)`);
  return open.filter((fd) => !runtimes.test(readLink(`/proc/self/fd/${fd}`) ?? "anon_inode:"));
}
