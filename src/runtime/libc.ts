import { bindFunction, bindInteger } from "#runtime/ffi";
import type { NativeFunction, NativeType } from "./contract.ts";

export const isMac = process.platform === "darwin";
export const library = isMac ? "libSystem.B.dylib" : "libc.so.6";

let readErrno: (() => number) | undefined;

/** The first step of any call. Throws if the runtime cannot call into C. */
export function bindErrno(): void {
  readErrno ??= bindInteger(library, isMac ? "__error" : "__errno_location");
}

/** A C library function, bound at its first call so that start-up pays only for those in use. */
export function native(name: string, args: NativeType[], returns: NativeType = "i32"): NativeFunction {
  let call: NativeFunction | undefined;
  return (...values) => {
    // Binding after a failed call would overwrite the errno that it came to read.
    bindErrno();
    call ??= bindFunction(library, name, args, returns);
    return call(...values);
  };
}

const errnoNames = new Map([
  [1, "EPERM"],
  [2, "ENOENT"],
  [3, "ESRCH"],
  [4, "EINTR"],
  [5, "EIO"],
  [9, "EBADF"],
  [12, "ENOMEM"],
  [13, "EACCES"],
  [20, "ENOTDIR"],
  [21, "EISDIR"],
  [22, "EINVAL"],
  [27, "EFBIG"],
  [28, "ENOSPC"],
  [30, "EROFS"],
  [32, "EPIPE"],
  [isMac ? 35 : 11, "EAGAIN"],
  [isMac ? 54 : 104, "ECONNRESET"],
  [isMac ? 62 : 40, "ELOOP"],
  [isMac ? 69 : 122, "EDQUOT"],
]);

/** The name of the last call's failure. Read it before any other call. */
export function errno(): string {
  const number = readErrno?.() ?? 0;
  return errnoNames.get(number) ?? `errno ${number}`;
}

/** An error shaped like those of `node:fs`. */
export function systemError(action: string, code = errno()): Error {
  return Object.assign(new Error(`${code}: cannot ${action}`), { code });
}

const encoder = new TextEncoder();

export function cString(text: string): Uint8Array {
  return encoder.encode(`${text}\0`);
}
