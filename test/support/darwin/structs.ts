/** The structures of xnu 11417's headers, field by field. Offsets follow from C's rules, and none is written here. */

/** A number is the size of an integer or a pointer. */
type Type = number | [Type, count: number] | { [field: string]: Type };

const [char, short, int, long, pointer] = [1, 2, 4, 8, 8];
const each = (type: Type, names: string) => Object.fromEntries(names.split(" ").map((name) => [name, type]));
const timeval = { tv_sec: long, tv_usec: int };

/** sys/proc.h */
const extern_proc: Type = {
  p_starttime: timeval,
  ...each(pointer, "p_vmspace p_sigacts"),
  p_flag: int,
  p_stat: char,
  ...each(int, "p_pid p_oppid p_dupfd"),
  ...each(pointer, "user_stack exit_thread"),
  ...each(int, "p_debugger sigwait p_estcpu p_cpticks p_pctcpu"),
  ...each(pointer, "p_wchan p_wmesg"),
  ...each(int, "p_swtime p_slptime"),
  p_realtimer: [timeval, 2],
  p_rtime: timeval,
  ...each(long, "p_uticks p_sticks p_iticks"),
  ...{ p_traceflag: int, p_tracep: pointer, p_siglist: int, p_textvp: pointer },
  ...each(int, "p_holdcnt p_sigmask p_sigignore p_sigcatch"),
  ...each(char, "p_priority p_usrpri p_nice"),
  p_comm: [char, 17],
  ...each(pointer, "p_pgrp p_addr"),
  ...each(short, "p_xstat p_acflag"),
  p_ru: pointer,
};

/** sys/sysctl.h */
export const kinfo_proc: Type = {
  kp_proc: extern_proc,
  kp_eproc: {
    ...each(pointer, "e_paddr e_sess"),
    e_pcred: { pc_lock: [char, 72], pc_ucred: pointer, ...each(int, "p_ruid p_svuid p_rgid p_svgid p_refcnt") },
    e_ucred: { cr_ref: int, cr_uid: int, cr_ngroups: short, cr_groups: [int, 16] },
    e_vm: { dummy: int, dummy2: pointer, dummy3: [int, 5], dummy4: [pointer, 3] },
    ...{ e_ppid: int, e_pgid: int, e_jobc: short, e_tdev: int, e_tpgid: int, e_tsess: pointer },
    e_wmesg: [char, 8],
    e_xsize: int,
    ...each(short, "e_xrssize e_xccount e_xswrss"),
    e_flag: int,
    e_login: [char, 12],
    e_spare: [int, 4],
  },
};

/** sys/stat.h, with 64-bit inodes */
export const stat: Type = {
  ...{ st_dev: int, st_mode: short, st_nlink: short, st_ino: long, st_uid: int, st_gid: int, st_rdev: int },
  ...each([long, 2], "st_atimespec st_mtimespec st_ctimespec st_birthtimespec"),
  ...each(long, "st_size st_blocks"),
  ...each(int, "st_blksize st_flags st_gen st_lspare"),
  st_qspare: [long, 2],
};

/** sys/mount.h */
export const statfs: Type = {
  ...each(int, "f_bsize f_iosize"),
  ...each(long, "f_blocks f_bfree f_bavail f_files f_ffree"),
  f_fsid: [int, 2],
  ...each(int, "f_owner f_type f_flags f_fssubtype"),
  f_fstypename: [char, 16],
  ...each([char, 1024], "f_mntonname f_mntfromname"),
  f_flags_ext: int,
  f_reserved: [int, 7],
};

/** sys/event.h */
export const kevent: Type = { ident: long, filter: short, flags: short, fflags: int, data: long, udata: pointer };

/** sys/proc_info.h */
const vinfo_stat: Type = {
  ...{ vst_dev: int, vst_mode: short, vst_nlink: short, vst_ino: long, vst_uid: int, vst_gid: int },
  ...each([long, 2], "vst_atime vst_mtime vst_ctime vst_birthtime"),
  ...each(long, "vst_size vst_blocks"),
  ...each(int, "vst_blksize vst_flags vst_gen vst_rdev"),
  vst_qspare: [long, 2],
};
const vnode_info_path: Type = {
  vi_stat: vinfo_stat,
  ...{ vi_type: int, vi_pad: int, vi_fsid: [int, 2] },
  vip_path: [char, 1024],
};
export const proc_vnodepathinfo: Type = each(vnode_info_path, "pvi_cdir pvi_rdir");
export const proc_fdinfo: Type = { proc_fd: int, proc_fdtype: int };
const pfi = { fi_openflags: int, fi_status: int, fi_offset: long, fi_type: int, fi_guardflags: int };
export const vnode_fdinfowithpath: Type = { pfi, pvip: vnode_info_path };
const sockbuf_info = {
  ...each(int, "sbi_cc sbi_hiwat sbi_mbcnt sbi_mbmax sbi_lowat"),
  ...each(short, "sbi_flags sbi_timeo"),
};
export const socket_fdinfo: Type = {
  pfi,
  psi: {
    soi_stat: vinfo_stat,
    ...each(long, "soi_so soi_pcb"),
    ...each(int, "soi_type soi_protocol soi_family"),
    ...each(short, "soi_options soi_linger soi_state soi_qlen soi_incqlen soi_qlimit soi_timeo soi_error"),
    soi_oobmark: int,
    ...each(sockbuf_info, "soi_rcv soi_snd"),
    ...each(int, "soi_kind rfu_1"),
    // The largest of a union: two addresses of 255 bytes, after two pointers.
    soi_proto: { unsi_conn_so: long, unsi_conn_pcb: long, unsi_addr: [char, 255], unsi_caddr: [char, 255] },
  },
};

interface Layout {
  size: number;
  alignment: number;
  /** By dotted path. */
  fields: Map<string, { offset: number; size: number }>;
}

export const roundUp = (size: number, unit: number) => Math.ceil(size / unit) * unit;
const layouts = new Map<Type, Layout>();

export function layoutOf(type: Type): Layout {
  if (typeof type === "number") return { size: type, alignment: type, fields: new Map() };
  if (Array.isArray(type)) return { ...layoutOf(type[0]), size: layoutOf(type[0]).size * type[1] };
  const known = layouts.get(type);
  if (known) return known;
  const layout: Layout = { size: 0, alignment: 1, fields: new Map() };
  for (const [name, inner] of Object.entries(type)) {
    const { size, alignment, fields } = layoutOf(inner);
    const offset = roundUp(layout.size, alignment);
    layout.fields.set(name, { offset, size });
    for (const [path, field] of fields)
      layout.fields.set(`${name}.${path}`, { ...field, offset: offset + field.offset });
    layout.size = offset + size;
    layout.alignment = Math.max(layout.alignment, alignment);
  }
  layout.size = roundUp(layout.size, layout.alignment);
  layouts.set(type, layout);
  return layout;
}

function fieldOf(type: Type, path: string) {
  const field = layoutOf(type).fields.get(path);
  if (!field) throw new Error(`no field ${path}`);
  return field;
}

/** Every other byte is rubbish, so that a read at a wrong offset does not pass for a zero. */
export function pack(type: Type, values: Record<string, number | bigint | string>): Buffer {
  const bytes = Buffer.alloc(layoutOf(type).size, 0xa5);
  for (const [path, value] of Object.entries(values)) {
    const { offset, size } = fieldOf(type, path);
    if (typeof value === "string") bytes.write(`${value}\0`, offset, size);
    else bytes.set(new Uint8Array(BigInt64Array.of(BigInt(value)).buffer, 0, size), offset);
  }
  return bytes;
}

/** A signed field. Of a long one, the low half. */
export function unpack(type: Type, bytes: Buffer, path: string): number {
  const { offset, size } = fieldOf(type, path);
  return bytes.readIntLE(offset, Math.min(size, int));
}
