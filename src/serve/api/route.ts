import * as v from "valibot";
import { labelCharactersMax, listItemsMax } from "../limits.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";

export const Label = v.pipe(v.string(), v.maxLength(labelCharactersMax));

export function listOf<Item extends v.GenericSchema>(item: Item) {
  return v.pipe(v.array(item), v.maxLength(listItemsMax));
}

export interface Call<Input> {
  service: Service;
  me: Caller;
  /** The query of a GET, or else the JSON body. */
  input: Input;
  /** The `:id` in the path. */
  id: string;
  request: Request;
}

/** One operation. The server and the OpenAPI document are both made from these. */
export interface Route<Input = unknown, Output = unknown> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  input?: v.GenericSchema<unknown, Input>;
  output: v.GenericSchema<unknown, Output>;
  status?: 201;
  /** The answer is server-sent events, and `output` is each one's data. */
  events?: true;
  handle(call: Call<Input>): Promise<NoInfer<Output> | Response>;
}

/** An answer may have more fields than its shape lists, but the compiler checks those that it does list. */
type Listed<T> = T extends (infer Item)[]
  ? Listed<Item>[]
  : T extends object
    ? { [Key in keyof T as string extends Key ? never : Key]: Listed<T[Key]> }
    : T;

export function route<Input, Output>(
  definition: Omit<Route<Input, Listed<Output>>, "output"> & { output: v.GenericSchema<unknown, Output> },
): Route {
  return definition as Route;
}
