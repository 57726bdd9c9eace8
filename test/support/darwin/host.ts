/** The Linux beneath the model. */
import { bindFunction, bindInteger } from "../../../src/runtime/bun/ffi.ts";
import type { NativeFunction, NativeType } from "../../../src/runtime/contract.ts";

export const libc = "libc.so.6";

/** sys/errno.h */
export const errors = { EPERM: 1, ENOENT: 2, ESRCH: 3, EIO: 5, EBADF: 9, ENOMEM: 12, EINVAL: 22, ENOTSUP: 45 };
const renumbered: Record<number, number> = { 11: 35, 40: 62, 104: 54, 122: 69 };

export const last = { errno: 0 };

export function fail(name: keyof typeof errors): -1 {
  last.errno = errors[name];
  return -1;
}

const readErrno = bindInteger(libc, "__errno_location");

export function real(name: string, args: NativeType[], returns: NativeType = "i32"): NativeFunction {
  let call: NativeFunction | undefined;
  return (...values) => {
    call ??= bindFunction(libc, name, args, returns);
    const result = call(...values);
    const errno = readErrno();
    last.errno = renumbered[errno] ?? errno;
    return result;
  };
}

export const bytesOf = (view: Uint8Array | Int32Array) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
export const textOf = (string: Uint8Array) => bytesOf(string).toString("utf8", 0, string.indexOf(0));

/** A real kernel would write past the end. */
export function copyOut(bytes: Uint8Array, into: Uint8Array | Int32Array): void {
  if (bytes.length > into.byteLength) throw new Error(`${bytes.length} bytes do not fit in ${into.byteLength}`);
  bytesOf(into).set(bytes);
}
