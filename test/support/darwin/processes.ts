/** The process table, after kern_sysctl.c, kern_exec.c and proc_info.c, filled from /proc. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { orUndefined } from "../../../src/errors.ts";
import { roomOf } from "./files.ts";
import { copyOut, fail, textOf } from "./host.ts";
import {
  kinfo_proc,
  pack,
  proc_fdinfo,
  proc_vnodepathinfo,
  roundUp,
  socket_fdinfo,
  vnode_fdinfowithpath,
} from "./structs.ts";

const [CTL_KERN, KERN_PROC, KERN_PROC_ALL, KERN_PROC_PID, KERN_PROCARGS2] = [1, 14, 0, 1, 49];
const [SRUN, SSTOP, SZOMB, P_LP64, P_EXEC] = [2, 4, 5, 0x4, 0x4000];
const [PROC_PIDLISTFDS, PROC_PIDVNODEPATHINFO, PROC_PIDFDVNODEPATHINFO, PROC_PIDFDSOCKETINFO] = [1, 9, 2, 3];
const [PROX_FDTYPE_VNODE, PROX_FDTYPE_PIPE] = [1, 6];
const ARG_MAX = 1024 * 1024;

/** Linux works its own out from a clock that can be stepped. */
const bootSeconds = 1_790_000_000;

/** What the Seatbelt policy of each host's sandbox lets be read, with MODEL_SANDBOX set to its name. */
const policies: Record<string, RegExp> = { claude: /^kern\.proc(\.all|\.pid\.|args)/, codex: /^kern\.proc\.pid\./ };
const refused = (name: string) => policies[process.env.MODEL_SANDBOX ?? ""]?.test(name) === false;

const read = (pid: number, file: string) => orUndefined(() => readFileSync(`/proc/${pid}/${file}`));
const link = (pid: number, file: string) => orUndefined(() => readlinkSync(`/proc/${pid}/${file}`));

export const bootUuid = () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim().toUpperCase();

export function describe(pid: number) {
  const stat = read(pid, "stat")?.toString();
  const [, ruid, uid] = /^Uid:\s+(\d+)\s+(\d+)/m.exec(String(read(pid, "status"))) ?? [];
  if (!stat || !uid) return undefined;
  const [letter = "", ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (number: number) => Number(rest[number - 4]);
  return {
    "kp_proc.p_starttime.tv_sec": bootSeconds + Math.floor(field(22) / 100),
    "kp_proc.p_starttime.tv_usec": (field(22) % 100) * 10_000,
    "kp_proc.p_flag": P_LP64 | (field(9) & 0x40 ? 0 : P_EXEC),
    "kp_proc.p_stat": "ZX".includes(letter) ? SZOMB : "Tt".includes(letter) ? SSTOP : SRUN,
    "kp_proc.p_pid": pid,
    "kp_eproc.e_pcred.p_ruid": Number(ruid),
    "kp_eproc.e_ucred.cr_uid": Number(uid),
    "kp_eproc.e_ppid": field(4),
    "kp_eproc.e_pgid": field(5),
    "kp_eproc.e_tpgid": Math.max(field(8), 0),
  };
}

export const hasEnded = (pid: number) => (describe(pid)?.["kp_proc.p_stat"] ?? SZOMB) === SZOMB;

function mayInspect(pid: number): boolean {
  return !hasEnded(pid) && [0, describe(pid)?.["kp_eproc.e_ucred.cr_uid"]].includes(process.geteuid?.());
}

const padded = (...parts: Buffer[]) => Buffer.concat(parts, roundUp(Buffer.concat(parts).length, 8));

/** The top of a stack. A process with MODEL_RESTRICTED set stands for one of the system's, whose environment is cut. */
function procargs(pid: number): Buffer | undefined {
  const [argv, environment] = [read(pid, "cmdline"), read(pid, "environ")];
  if (!mayInspect(pid) || !argv?.length || !environment) return undefined;
  const count = Buffer.from(Int32Array.of(argv.filter((byte) => byte === 0).length).buffer);
  const path = padded(Buffer.from(`${link(pid, "exe")}\0`));
  if (environment.includes("MODEL_RESTRICTED=")) return Buffer.concat([count, path, argv]);
  const apple = "pfz=0x7ffffff8d000\0stack_guard=0x1f\0ptr_munge=0x2e\0executable_file=0x1a,0x3d\0th_port=0x103\0";
  return Buffer.concat([count, path, padded(argv, environment), padded(Buffer.from(apple))]);
}

function answer(bytes: Buffer, into: Uint8Array | null, size: Int32Array): number {
  if (size.byteLength !== 8) throw new Error("a size_t has 8 bytes");
  if (into && bytes.length > (size[0] as number)) return fail("ENOMEM");
  if (into) copyOut(bytes, into);
  size[0] = bytes.length;
  return 0;
}

function records(pids: number[]): Buffer {
  return Buffer.concat(pids.flatMap((pid) => describe(pid) ?? []).map((values) => pack(kinfo_proc, values)));
}

/** libproc gives 0 for a failure. A sandbox may ask only about its own processes. */
function info(pid: number, bytes: Buffer | undefined, into: Uint8Array | null, size: number): number {
  const outside = process.env.MODEL_SANDBOX && !read(pid, "environ")?.includes("MODEL_SANDBOX=");
  if (!bytes || !mayInspect(pid) || outside) return 0;
  if (into && bytes.length > size) return 0;
  if (into) copyOut(bytes, into);
  return bytes.length;
}

function descriptors(pid: number): Buffer {
  const type = (fd: string) => (link(pid, `fd/${fd}`)?.startsWith("/") ? PROX_FDTYPE_VNODE : PROX_FDTYPE_PIPE);
  const open = orUndefined(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return Buffer.concat(open.map((fd) => pack(proc_fdinfo, { proc_fd: Number(fd), proc_fdtype: type(fd) })));
}

export const processCalls = {
  sysctl(mib: Int32Array, length: number, into: Uint8Array | null, size: Int32Array) {
    const [top, name, third = 0, fourth = 0] = mib;
    if (top !== CTL_KERN) return fail("ENOENT");
    if (name === KERN_PROC && third === KERN_PROC_PID && length === 4) {
      return refused(`kern.proc.pid.${fourth}`) ? fail("EPERM") : answer(records([fourth]), into, size);
    }
    if (name === KERN_PROC && third === KERN_PROC_ALL) {
      if (refused("kern.proc.all")) return fail("EPERM");
      const kernel = pack(kinfo_proc, { "kp_proc.p_pid": 0, "kp_eproc.e_ppid": 0 });
      return answer(Buffer.concat([records(readdirSync("/proc").map(Number).filter(Boolean)), kernel]), into, size);
    }
    if (name !== KERN_PROCARGS2 || length !== 3) return fail("ENOENT");
    if (refused("kern.procargs2")) return fail("EPERM");
    const [bytes, room] = [procargs(third), size[0] as number];
    if (!bytes || (into && room - 4 > ARG_MAX)) return fail("EINVAL");
    // A buffer that is too small gets the end of the strings, and no error.
    const fits = !into || bytes.length <= room;
    return answer(fits ? bytes : Buffer.concat([bytes.subarray(0, 4), bytes.subarray(4 - room)]), into, size);
  },
  sysctlbyname(name: Uint8Array, into: Uint8Array, size: Int32Array) {
    if (textOf(name) !== "kern.bootsessionuuid") return fail("ENOENT");
    return refused(textOf(name)) ? fail("EPERM") : answer(Buffer.from(`${bootUuid()}\0`), into, size);
  },
  proc_pidinfo(pid: number, flavor: number, _argument: number, into: Uint8Array | null, size: number) {
    if (flavor === PROC_PIDLISTFDS) return info(pid, descriptors(pid), into, size);
    const folder = flavor === PROC_PIDVNODEPATHINFO ? link(pid, "cwd") : undefined;
    return folder ? info(pid, pack(proc_vnodepathinfo, { "pvi_cdir.vip_path": folder }), into, size) : 0;
  },
  proc_pidfdinfo(pid: number, fd: number, flavor: number, into: Uint8Array, size: number) {
    if (flavor === PROC_PIDFDSOCKETINFO && pid === process.pid) {
      return info(pid, pack(socket_fdinfo, { "psi.soi_snd.sbi_hiwat": roomOf(fd) }), into, size);
    }
    const path = flavor === PROC_PIDFDVNODEPATHINFO ? link(pid, `fd/${fd}`) : undefined;
    return path?.startsWith("/") ? info(pid, pack(vnode_fdinfowithpath, { "pvip.vip_path": path }), into, size) : 0;
  },
};
