import { dlopen, FFIType, type Pointer, read } from "bun:ffi";
import type { NativeFunction, NativeType } from "../contract.ts";

const types = { i32: FFIType.i32, isize: FFIType.i64_fast, buffer: FFIType.ptr };

export function bindFunction(library: string, name: string, args: NativeType[], returns: NativeType): NativeFunction {
  const definition = { args: args.map((type) => types[type]), returns: types[returns] };
  return dlopen(library, { [name]: definition }).symbols[name] as unknown as NativeFunction;
}

/** A reader of the integer whose address the function `name` returns. */
export function bindInteger(library: string, name: string): () => number {
  const address = bindFunction(library, name, [], "buffer")() as Pointer;
  return () => read.i32(address);
}
