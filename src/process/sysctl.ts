/** Processes as the kernel of macOS gives them. `ps` is setuid, so no sandbox may run it, and it blurs arguments. */
import { descriptorInfo } from "../runtime/darwin/kernel.ts";
import { cString, errno, native } from "../runtime/libc.ts";
import { type Process, type Source, type Status, unknownBoot, variablesOf } from "./source.ts";

const sysctl = native("sysctl", ["buffer", "i32", "buffer", "buffer", "buffer", "isize"]);
const sysctlByName = native("sysctlbyname", ["buffer", "buffer", "buffer", "buffer", "isize"]);
const processInfo = native("proc_pidinfo", ["i32", "i32", "isize", "buffer", "i32"]);

/** kern.proc.all, kern.proc.pid and kern.procargs2. */
const names = { all: [1, 14, 0], one: [1, 14, 1], args: [1, 49] };

/** `struct kinfo_proc`, which is the same on both processors. */
const recordBytes = 648;
const at = { start: 0, flags: 32, state: 36, pid: 40, realUid: 392, uid: 420, ppid: 560, pgid: 564, foreground: 576 };

/** SSTOP and SZOMB. */
const states: Record<number, Status["state"]> = { 4: "stopped", 5: "zombie" };

/** P_EXEC, which a fork does not inherit. */
const executedFlag = 0x4000;

/** ARG_MAX. The kernel refuses a larger buffer, and fills one that is too small with the wrong end of the strings. */
const argsBytesMax = 1024 * 1024;

/** The table can grow between asking its size and reading it. */
const listingsMax = 5;

/** PROC_PIDVNODEPATHINFO and PROC_PIDFDVNODEPATHINFO: the size of each one's record, and where its path starts. */
const folderInfo = { flavor: 9, bytes: 2352, path: 152 };
const fileInfo = { flavor: 2, bytes: 1200, path: 176 };

/** PROC_PIDLISTFDS gives pairs of a descriptor and its type, of which this is PROX_FDTYPE_VNODE. */
const descriptorList = { flavor: 1, file: 1 };

/** The kernel puts strings of its own straight after the environment. These are the ones that can come first. */
const kernelString = /^(pfz|stack_guard|malloc_entropy|ptr_munge|main_stack|executable_file)=/;

const decoder = new TextDecoder();
const untilNul = (bytes: Uint8Array) => decoder.decode(bytes.subarray(0, bytes.indexOf(0)));

/** Gives the count of bytes, or -1; see `errno`. With no buffer, it is how many there would be. */
function ask(name: number[], into: Uint8Array | null): number {
  const size = Int32Array.of(into?.length ?? 0, 0);
  return sysctl(Int32Array.from(name), name.length, into, size, null, 0) === 0 ? (size[0] as number) : -1;
}

/** A pid that nobody has is no failure: it gives no bytes. */
function recordOf(pid: number): DataView | undefined {
  const record = new Uint8Array(recordBytes);
  return ask([...names.one, pid], record) === recordBytes ? new DataView(record.buffer) : undefined;
}

function statusFrom(record: DataView): Status {
  const number = (offset: number) => record.getInt32(offset, true);
  return {
    pid: number(at.pid),
    ppid: number(at.ppid),
    state: states[record.getUint8(at.state)] ?? "running",
    // In whole seconds, as earlier releases stored it: identities are also compared as text.
    start: Number(record.getBigInt64(at.start, true)),
    pgid: number(at.pgid),
    foregroundPgid: number(at.foreground) || -1,
    forked: (number(at.flags) & executedFlag) === 0,
  };
}

function status(pid: number): Status | undefined {
  const record = recordOf(pid);
  return record && statusFrom(record);
}

let argsBuffer: Uint8Array | undefined;

/** The count of arguments, the executable's path padded to 8 bytes, the arguments, and then the rest. */
function startedWith(pid: number): { executable: string; argv: string[]; rest: string[] } | undefined {
  argsBuffer ??= new Uint8Array(argsBytesMax);
  const size = ask([...names.args, pid], argsBuffer);
  if (size <= 4 || size === argsBytesMax) return undefined;
  const count = new DataView(argsBuffer.buffer).getInt32(0, true);
  const strings = argsBuffer.subarray(4, size);
  const words = decoder.decode(strings.subarray((strings.indexOf(0) + 8) & ~7)).split("\0");
  return { executable: untilNul(strings), argv: words.slice(0, count), rest: words.slice(count, -1) };
}

/** Another user's arguments are closed to all but root. */
function withArgv(found: Status): Process {
  return Object.assign(found, { argv: startedWith(found.pid)?.argv ?? [] });
}

function all(): ReturnType<Source["all"]> {
  for (let listings = 1; ; listings++) {
    const table = new Uint8Array(Math.max(ask(names.all, null), 0) + listings * 64 * recordBytes);
    const size = ask(names.all, table);
    if (size < 0 && errno() === "ENOMEM" && listings < listingsMax) continue;
    if (size < 0) throw new Error("the kernel does not list its processes");
    const record = (_: unknown, index: number) => statusFrom(new DataView(table.buffer, index * recordBytes));
    // The kernel lists itself, as 0.
    const listed = Array.from({ length: size / recordBytes }, record).filter(({ pid }) => pid > 0);
    return { processes: listed.map(withArgv), unreadable: 0 };
  }
}

function bootId(): string | undefined {
  const text = new Uint8Array(64);
  const failed = sysctlByName(cString("kern.bootsessionuuid"), text, Int32Array.of(text.length, 0), null, 0);
  return failed ? undefined : untilNul(text);
}

/** Nothing but a sandbox withholds the boot's id. */
const sandboxed = () => bootId() === undefined;

function pathIn({ bytes, path }: typeof fileInfo, fill: (record: Uint8Array) => number): string | undefined {
  const record = new Uint8Array(bytes);
  return (fill(record) === bytes && untilNul(record.subarray(path))) || undefined;
}

function openFiles(pid: number): string[] | undefined {
  const pairs = new Int32Array(processInfo(pid, descriptorList.flavor, 0, null, 0) / 4);
  const size = pairs.length > 0 ? processInfo(pid, descriptorList.flavor, 0, pairs, pairs.byteLength) : 0;
  if (size <= 0) return undefined;
  return Array.from({ length: size / 8 }, (_, index) => pairs.subarray(2 * index)).flatMap(([fd = -1, type]) => {
    const fill = (record: Uint8Array) => descriptorInfo(pid, fd, fileInfo.flavor, record, record.length);
    return (type === descriptorList.file && pathIn(fileInfo, fill)) || [];
  });
}

export const sysctlSource: Source = {
  realm: () => status(process.pid) && { boot: bootId() ?? unknownBoot, namespace: "0" },
  status,
  process(pid) {
    const found = status(pid);
    return found && withArgv(found);
  },
  all,
  blindSpot: () => (sandboxed() ? "this is a sandbox" : undefined),
  sandboxed,
  // The first process is the machine's own, and would keep a watcher for ever.
  sandboxKeeper: () => status(process.pid)?.ppid ?? process.ppid,
  sharesNamespace: () => true,
  uid(pid) {
    const record = recordOf(pid);
    const uid = record?.getUint32(at.uid, true);
    // A program that runs with another user's rights belongs to neither alone.
    return uid === record?.getUint32(at.realUid, true) ? uid : undefined;
  },
  cwd: (pid) => pathIn(folderInfo, (record) => processInfo(pid, folderInfo.flavor, 0, record, record.length)),
  openFiles,
  executable: (pid) => /^\/.*/s.exec(startedWith(pid)?.executable ?? "")?.[0],
  environ(pid) {
    const rest = startedWith(pid)?.rest ?? [];
    // A program that sets its title leaves blanks first. The system's own programs show no environment at all.
    const first = rest.findIndex((word) => word !== "");
    if (first < 0) return undefined;
    const end = rest.findIndex((word, index) => index >= first && (word === "" || kernelString.test(word)));
    return variablesOf(rest.slice(first, end < 0 ? undefined : end));
  },
};
