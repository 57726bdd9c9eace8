/** Linux's /proc, read through the C library because `send`, `inbox` and `hook` come this way. */
import { orUndefined } from "../errors.ts";
import { exists, nodeFs, procLimits, readAtOnce, readLink, readText } from "../runtime/files.ts";
import { type Process, type Realm, type Source, type Status, variablesOf } from "./source.ts";

/** The kernel gives the machine's own PID namespace this fixed number. */
const firstNamespace = "4026531836";

/** `PF_FORKNOEXEC`, among the flags in `stat`. */
const forkedFlag = 0x40;

/** `PF_KTHREAD`. Such a thread has no command line to read. */
const kernelFlag = 0x200000;

const sandboxPrograms = /(^|\/)(bwrap|codex-linux-sandbox|firejail|nsjail)$/;

function read(path: string): string | undefined {
  return orUndefined(() => readText(`/proc/${path}`, procLimits));
}

/** The fields of `stat` from the state on. The name before them may hold spaces and brackets. */
function statFields(pid: number): string[] | undefined {
  const stat = readAtOnce(`/proc/${pid}/stat`);
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20) : undefined;
}

function statusFrom(pid: number, fields: string[] | undefined): Status | undefined {
  if (fields?.length !== 20) return undefined;
  const letter = fields[0];
  // A program whose first thread has ended shows as a zombie while its other threads run on.
  const ended = (letter === "Z" || letter === "X") && Number(fields[17]) <= 1;
  return {
    pid,
    ppid: Number(fields[1]),
    state: ended ? "zombie" : letter === "T" || letter === "t" ? "stopped" : "running",
    start: Number(fields[19]),
    pgid: Number(fields[2]),
    foregroundPgid: Number(fields[5]),
    forked: (Number(fields[6]) & forkedFlag) !== 0,
  };
}

function status(pid: number): Status | undefined {
  return statusFrom(pid, statFields(pid));
}

function strings(text: string): string[] {
  return text === "" ? [] : (text.endsWith("\0") ? text.slice(0, -1) : text).split("\0");
}

function readProcess(pid: number): Process | undefined {
  const fields = statFields(pid);
  const found = statusFrom(pid, fields);
  if (!found) return undefined;
  const inKernel = Number(fields?.[6]) & kernelFlag;
  const cmdline = inKernel ? "" : (readAtOnce(`/proc/${pid}/cmdline`) ?? read(`${pid}/cmdline`));
  return cmdline !== undefined ? Object.assign(found, { argv: strings(cmdline) }) : undefined;
}

function namespaceNumber(kind: string): string | undefined {
  return readLink(`/proc/self/ns/${kind}`)?.replace(/\D/g, "");
}

function realm(): Realm | undefined {
  // A /proc that was mounted for another PID namespace describes other processes under the same numbers.
  if (readLink("/proc/self") !== String(process.pid)) return undefined;
  const boot = read("sys/kernel/random/boot_id")?.trim();
  if (!boot) return undefined;
  // A time namespace shifts every start time that is read from inside it.
  return { boot, namespace: `${namespaceNumber("pid") ?? 0}-${namespaceNumber("time") ?? 0}` };
}

/** A container's first process leads its own session. A sandbox's is its launcher, or stays in the caller's session. */
function sandboxed(): boolean {
  if ((namespaceNumber("pid") ?? firstNamespace) === firstNamespace) return false;
  return statFields(1)?.[3] === "0" || sandboxPrograms.test(readProcess(1)?.argv[0] ?? "");
}

function blindSpot(): string | undefined {
  if (sandboxed()) return "this is a sandbox with its own PID namespace";
  const mount = read("self/mountinfo")
    ?.split("\n")
    .findLast((line) => line.split(" ")[4] === "/proc");
  const hides = /\bhidepid=(?!0|off)/.test(mount ?? "") && process.geteuid?.() !== 0;
  return hides || !status(1) ? "/proc hides other users' processes" : undefined;
}

function all(): ReturnType<Source["all"]> {
  const processes: Process[] = [];
  let unreadable = 0;
  for (const name of nodeFs().readdirSync("/proc")) {
    const pid = Number(name);
    if (!pid) continue;
    const found = readProcess(pid);
    if (found) processes.push(found);
    else if (exists(`/proc/${pid}`) && !readProcess(pid) && exists(`/proc/${pid}`)) unreadable++;
  }
  return { processes, unreadable };
}

export const procSource: Source = {
  realm,
  status,
  process: readProcess,
  all,
  blindSpot,
  sandboxed,
  sandboxKeeper: () => 1,
  sharesNamespace: (pid) => readLink(`/proc/${pid}/ns/pid`) === readLink("/proc/self/ns/pid"),
  uid(pid) {
    const [, real, effective] = /^Uid:\s+(\d+)\s+(\d+)/m.exec(read(`${pid}/status`) ?? "") ?? [];
    // A program that runs with another user's rights belongs to neither alone.
    return real !== undefined && real === effective ? Number(real) : undefined;
  },
  cwd: (pid) => readLink(`/proc/${pid}/cwd`),
  openFiles(pid) {
    const folder = `/proc/${pid}/fd`;
    return orUndefined(() => nodeFs().readdirSync(folder))?.flatMap((fd) => readLink(`${folder}/${fd}`) ?? []);
  },
  executable: (pid) => readLink(`/proc/${pid}/exe`),
  environ(pid) {
    const text = read(`${pid}/environ`);
    return text === undefined ? undefined : variablesOf(strings(text));
  },
};
