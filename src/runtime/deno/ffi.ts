import type { NativeFunction, NativeType, WaitingFunction } from "../contract.ts";

declare const Deno: {
  dlopen(library: string, symbols: object): { symbols: Record<string, (...values: unknown[]) => unknown> };
  UnsafePointerView: new (pointer: unknown) => { getInt32(): number };
};

function bind(library: string, name: string, parameters: string[], result: string, nonblocking = false) {
  return Deno.dlopen(library, { [name]: { parameters, result, nonblocking } }).symbols[name] as (
    ...values: unknown[]
  ) => unknown;
}

export function bindFunction(library: string, name: string, args: NativeType[], returns: NativeType): NativeFunction {
  const call = bind(library, name, args, returns === "buffer" ? "isize" : returns);
  return (...values) => Number(call(...values));
}

/** A reader of the integer whose address the function `name` returns. */
export function bindInteger(library: string, name: string): () => number {
  const view = new Deno.UnsafePointerView(bind(library, name, [], "pointer")());
  return () => view.getInt32();
}

/** For a function that blocks. It runs in another thread. */
export function bindWaiting(library: string, name: string, args: NativeType[]): WaitingFunction {
  return bind(library, name, args, "i32", true) as WaitingFunction;
}
