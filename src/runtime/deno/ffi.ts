import type { NativeFunction, NativeType } from "../contract.ts";

declare const Deno: {
  dlopen(library: string, symbols: object): { symbols: Record<string, (...values: unknown[]) => unknown> };
  UnsafePointerView: new (pointer: unknown) => { getInt32(): number };
};

function bind(library: string, name: string, parameters: string[], result: string) {
  return Deno.dlopen(library, { [name]: { parameters, result } }).symbols[name] as (...values: unknown[]) => unknown;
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
