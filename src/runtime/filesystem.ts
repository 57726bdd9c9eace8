import { procLimits, readText, realPath } from "./files.ts";
import { cString, isMac, native } from "./libc.ts";

const statfs = native(isMac && process.arch === "x64" ? "statfs$INODE64" : "statfs", ["buffer", "buffer"]);

const fuseMagic = 0x65735546;
const sharedMagics = new Map([
  [0x6969, "nfs"],
  [0x01021997, "9p"],
  [0x517b, "smb"],
  [0xfe534d42, "smb"],
  [0xff534d42, "cifs"],
  [0x00c36400, "ceph"],
  [0x5346414f, "afs"],
  [0x6b414653, "afs"],
  [0x0bd00bd0, "lustre"],
  [0x7461636f, "ocfs2"],
  [0xaad7aaea, "panfs"],
  [0x786f4256, "vboxsf"],
  [0x7c7c6673, "prl_fs"],
  [0xbacbacbc, "vmhgfs"],
  // Docker Desktop lays this over its virtiofs shares.
  [0x6a656a63, "fakeowner"],
]);
const sharedNames =
  /nfs|9p|virtiofs|smb|afpfs|webdav|davfs|sshfs|grpcfuse|osxfs|hgfs|prl_fs|gluster|ceph|rclone|s3fs|gcsfuse/;

/** The type of the mount that holds `path`, from the text of /proc/self/mountinfo. */
export function mountType(mountinfo: string, path: string): string | undefined {
  let best = { point: "", type: undefined as string | undefined };
  for (const line of mountinfo.split("\n")) {
    const [mount = "", source = ""] = line.split(" - ");
    const point = mount
      .split(" ")[4]
      ?.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    const holds = point !== undefined && (point === "/" || path === point || path.startsWith(`${point}/`));
    if (holds && point.length >= best.point.length) best = { point, type: source.split(" ")[0] };
  }
  return best.type;
}

/** The name of a network or VM-shared filesystem, given Linux's magic number and a way to look up the mount's type. */
export function sharedType(magic: number, typeName: () => string | undefined): string | undefined {
  if (magic !== fuseMagic) return sharedMagics.get(magic);
  // virtiofs gives FUSE's number, and so do harmless local filesystems.
  const name = typeName();
  return name && sharedNames.test(name) ? name : undefined;
}

/** The type of `folder`'s filesystem if other kernels can write to it too. */
export function sharedFilesystem(folder: string): string | undefined {
  const info = new Uint8Array(4096);
  if (statfs(cString(folder), info) !== 0) return undefined;
  if (isMac) return new TextDecoder().decode(info.subarray(72, 88)).match(sharedNames)?.[0];
  const typeName = () => mountType(readText("/proc/self/mountinfo", procLimits) ?? "", realPath(folder) ?? folder);
  return sharedType(new Uint32Array(info.buffer)[0] ?? 0, typeName);
}
