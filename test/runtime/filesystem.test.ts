import { expect, test } from "bun:test";
import { tmpdir } from "node:os";
import { mountType, sharedFilesystem, sharedType } from "../../src/runtime/filesystem.ts";

const mountinfo = [
  "20 1 254:0 / / rw shared:1 - ext4 /dev/vda rw",
  "31 20 0:40 / /mnt/host\\040files rw - virtiofs share rw",
  "32 31 0:41 / /mnt/host\\040files/local rw - fuse.gocryptfs vault rw",
].join("\n");

const fuse = 0x65735546;

test.each([
  [0x6969, "/home", "nfs"],
  [0x01021997, "/home", "9p"],
  [0x6a656a63, "/home", "fakeowner"],
  [0xef53, "/home", undefined],
  [fuse, "/mnt/host files/state", "virtiofs"],
  [fuse, "/mnt/host files/local/state", undefined],
  [fuse, "/mnt/host files2", undefined],
])("magic %d at %s is shared as %p", (magic, path, expected) => {
  expect(sharedType(magic, () => mountType(mountinfo, path))).toBe(expected);
});

test("a local folder is not shared", () => {
  expect(sharedFilesystem(tmpdir())).toBeUndefined();
});
