/** macOS kills an executable whose signature does not fit its bytes, and Bun has written such signatures. */
import { createHash } from "node:crypto";

/** From mach-o/loader.h and kern/cs_blobs.h. The executable is little-endian, and its signature big-endian. */
const magic = { executable: 0xfeedfacf, signature: 0xfade0cc0, directory: 0xfade0c02 };
const commands = { segment: 0x19, signature: 0x1d };
const hashNames: Record<number, string> = { 1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384" };

function must(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

function loadCommands(file: Buffer): Buffer[] {
  const found: Buffer[] = [];
  for (let at = 32; found.length < file.readUInt32LE(16); at += file.readUInt32LE(at + 4))
    found.push(file.subarray(at));
  return found;
}

/** `blobs` are the parts of the signature by their slots. The hashes of the low slots come before those of the pages. */
function checkDirectory(directory: Buffer, signed: Buffer, blobs: Map<number, Buffer>): void {
  const [hashesAt = 0, , specials = 0, pages, limit] = [16, 20, 24, 28, 32].map((at) => directory.readUInt32BE(at));
  const [hashBytes = 0, hashType = 0, , pageShift = 0] = directory.subarray(36, 40);
  const [name, pageBytes] = [hashNames[hashType], 2 ** pageShift];
  must(name && hashBytes >= 20, `its hash, of type ${hashType}, is unknown`);
  must(limit === signed.length && pages === Math.ceil(limit / pageBytes), "it does not cover all that comes before it");
  const fits = (slot: number, bytes: Buffer) => {
    const stored = directory.subarray(hashesAt + slot * hashBytes, hashesAt + (slot + 1) * hashBytes);
    return createHash(name).update(bytes).digest().subarray(0, hashBytes).equals(stored);
  };
  for (let page = 0; page < pages; page++) {
    must(fits(page, signed.subarray(page * pageBytes, (page + 1) * pageBytes)), `page ${page} does not fit its hash`);
  }
  for (const [slot, blob] of blobs) {
    if (slot > 0 && slot <= specials) must(fits(-slot, blob), `its part ${slot} does not fit its hash`);
  }
}

/** Throws what is wrong with a Mach-O executable's signature. Who signed it is not checked. */
export function checkSignature(file: Buffer): void {
  must(file.readUInt32LE(0) === magic.executable, "it is no 64-bit Mach-O file");
  const all = loadCommands(file);
  const command = all.find((it) => it.readUInt32LE(0) === commands.signature);
  must(command, "it has none");
  const start = command.readUInt32LE(8);
  const end = start + command.readUInt32LE(12);
  must(end === file.length, "it does not end where the file does");
  const last = all.findLast((it) => it.readUInt32LE(0) === commands.segment);
  must(last && Number(last.readBigUInt64LE(40) + last.readBigUInt64LE(48)) === end, "it does not end the last segment");
  const signature = file.subarray(start);
  must(signature.readUInt32BE(0) === magic.signature, "it is not where the file says");
  const blobs = new Map<number, Buffer>();
  for (let index = 0; index < signature.readUInt32BE(8); index++) {
    const blob = signature.subarray(signature.readUInt32BE(16 + 8 * index));
    blobs.set(signature.readUInt32BE(12 + 8 * index), blob.subarray(0, blob.readUInt32BE(4)));
  }
  const directories = [...blobs.values()].filter((blob) => blob.readUInt32BE(0) === magic.directory);
  must(directories.length > 0, "it lists no hashes");
  for (const directory of directories) checkDirectory(directory, file.subarray(0, start), blobs);
}
