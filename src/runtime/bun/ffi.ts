import type { FFIType, Pointer } from "bun:ffi";
import type { NativeFunction, NativeType, WaitingFunction } from "../contract.ts";

/** What `bun:ffi` is a thin wrapper of. Loading the wrapper would add a twentieth to every command. */
const { dlopen, read } = (Bun as unknown as { FFI: Pick<typeof import("bun:ffi"), "dlopen" | "read"> }).FFI;

const types: { i32: FFIType.i32; isize: FFIType.i64_fast; buffer: FFIType.ptr } = { i32: 5, isize: 15, buffer: 12 };

export function bindFunction(library: string, name: string, args: NativeType[], returns: NativeType): NativeFunction {
  const definition = { args: args.map((type) => types[type]), returns: types[returns] };
  const opened = dlopen(library, { [name]: definition });
  // Throwing is left to the wrapper.
  if (opened instanceof Error) throw opened;
  return opened.symbols[name] as unknown as NativeFunction;
}

/** A reader of the integer whose address the function `name` returns. */
export function bindInteger(library: string, name: string): () => number {
  const address = bindFunction(library, name, [], "buffer")() as Pointer;
  return () => read.i32(address);
}

/** For a function that blocks. It runs in another thread, on copies of its buffers, which are then copied back. */
export function bindWaiting(library: string, name: string, args: NativeType[]): WaitingFunction {
  const definition = { [name]: { args: args.map((type) => types[type]), returns: types.i32 } };
  const source = `const [call] = Object.values(Bun.FFI.dlopen(...${JSON.stringify([library, definition])}).symbols);
    onmessage = ({ data }) => postMessage([call(...data), data]);`;
  const url = URL.createObjectURL(new Blob([source]));
  // The web page's types reach this file, and a browser's `Worker` has no `ref`.
  const thread = new Worker(url, { smol: true, ref: false }) as Worker & Pick<Bun.Worker, "ref" | "unref">;
  return (...values) =>
    new Promise((resolve) => {
      thread.onerror = () => resolve(-1);
      thread.onmessage = ({ data: [result, copies] }) => {
        thread.unref();
        for (const [index, value] of values.entries()) if (value instanceof Uint8Array) value.set(copies[index]);
        resolve(result);
      };
      thread.ref();
      thread.postMessage(values);
    });
}
