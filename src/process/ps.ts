/** Processes as `ps` prints them, for systems with no /proc. */
import type { Process, Realm, Source } from "./source.ts";

/** A `ps` that takes longer is stuck, and its silence reads as "cannot see". */
const answerMsMax = 5000;

/** Far above any real table, whose command lines the system caps at 1 MiB each. */
const outputBytesMax = 256 * 1024 * 1024;

/** Not execa: `send` and `hook` come this way, and loading it takes longer than they do. */
function run(program: string, args: string[]): string | undefined {
  const { stdout, error } = process.getBuiltinModule("node:child_process").spawnSync(program, args, {
    encoding: "utf8",
    env: { PATH: "/bin:/usr/bin:/usr/sbin", LC_TIME: "C", LC_CTYPE: "UTF-8", TZ: "UTC" },
    stdio: ["ignore", "pipe", "ignore"],
    timeout: answerMsMax,
    maxBuffer: outputBytesMax,
  });
  return error ? undefined : stdout;
}

const columns = ["pid", "ppid", "pgid", "tpgid", "state", "lstart", "args"].flatMap((name) => ["-o", `${name}=`]);
const row = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S)\S*\s+\w{3} (\w{3} +\d+ [\d:]{8} \d{4}) *(.*)$/s;

export function parsePsLine(line: string): Process | undefined {
  const [, pid, ppid, pgid, foreground, letter, started, text = ""] = row.exec(line) ?? [];
  const start = Date.parse(`${started} UTC`) / 1000;
  if (pid === undefined || Number.isNaN(start)) return undefined;
  // Brackets mean that `ps` could not read the arguments, and shows only a name.
  const unread = text === "" || letter === "Z" || /^(\(.*\)|\[.*\])$/s.test(text);
  return {
    pid: Number(pid),
    ppid: Number(ppid),
    state: letter === "Z" ? "zombie" : letter === "T" || letter === "t" ? "stopped" : "running",
    start,
    pgid: Number(pgid),
    foregroundPgid: Number(foreground) || -1,
    argv: unread ? [] : text.split(" "),
    inexact: true,
  };
}

function list(selection: string[]): (Process | undefined)[] {
  const lines = run("ps", ["-ww", ...selection, ...columns])?.split("\n") ?? [];
  return lines.filter(Boolean).map(parsePsLine);
}

function field(pid: number, name: string): string | undefined {
  return run("ps", ["-p", String(pid), "-o", `${name}=`])?.trim() || undefined;
}

const one = (pid: number) => list(["-p", String(pid)])[0];

export const psSource: Source = {
  realm(): Realm | undefined {
    const boot = run("sysctl", ["-n", "kern.bootsessionuuid"])?.trim();
    return boot ? { boot, namespace: "0" } : undefined;
  },
  status: one,
  process: one,
  all() {
    const rows = list(["-A"]);
    const processes = rows.filter((found) => found !== undefined);
    return { processes, unreadable: rows.length - processes.length };
  },
  blindSpot: () => (one(1) ? undefined : "ps cannot list other processes"),
  sandboxed: () => false,
  sharesNamespace: () => true,
  uid(pid) {
    const uid = field(pid, "uid");
    return uid === undefined ? undefined : Number(uid);
  },
  cwd: (pid) => /^n(\/.*)$/m.exec(run("lsof", ["-a", "-p", String(pid), "-d", "cwd", "-Fn"]) ?? "")?.[1],
  openFiles: (pid) => run("lsof", ["-p", String(pid), "-Fn"])?.match(/(?<=^n)\/.*/gm) ?? undefined,
  // `ps` runs the variables and the arguments together, so neither could be trusted.
  environ: () => undefined,
};
