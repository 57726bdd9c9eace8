import type { Context } from "hono";
import * as v from "valibot";
import { labelCharactersMax, listItemsMax } from "../limits.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";

export const Label = v.pipe(v.string(), v.maxLength(labelCharactersMax));

export function listOf<Item extends v.GenericSchema>(item: Item) {
  return v.pipe(v.array(item), v.maxLength(listItemsMax));
}

/** What a thread has of the service. */
export type Basics = Pick<Service, "hub" | "commits">;

export interface Call<Input, Parts = Service> {
  service: Parts;
  me: Caller;
  /** The query of a GET, or else the JSON body. */
  input: Input;
  /** The `:id` in the path. */
  id: string;
  request: Request;
  /** Aborts if the client hangs up. A thread does not learn of that. */
  gone?(): AbortSignal;
}

/** One operation. The server and the OpenAPI document are both made from these. */
export interface Route<Input = unknown, Output = unknown, Parts = Service> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  input?: v.GenericSchema<unknown, Input>;
  output: v.GenericSchema<unknown, Output>;
  status?: 201;
  /** The answer is server-sent events, and `output` is each one's data. */
  events?: true;
  /** A request with a body of at least this size is handled in a thread. With 0, all are. */
  threadFromBytes?: number;
  handle(call: Call<Input, Parts>): Promise<NoInfer<Output> | Response>;
}

/** An answer may have more fields than its shape lists, but the compiler checks those that it does list. */
type Listed<T> = T extends (infer Item)[]
  ? Listed<Item>[]
  : T extends object
    ? { [Key in keyof T as string extends Key ? never : Key]: Listed<T[Key]> }
    : T;

type Definition<Input, Output, Parts> = Omit<Route<Input, Listed<Output>, Parts>, "output" | "threadFromBytes"> & {
  output: v.GenericSchema<unknown, Output>;
};

export function route<Input, Output>(definition: Definition<Input, Output, Service>): Route {
  return definition as Route;
}

/** A route whose work can be long. */
export function threadRoute<Input, Output>(
  definition: Definition<Input, Output, Basics> & { threadFromBytes: number },
): Route {
  return definition as Route;
}

/** Only a `threadRoute` may be given less than the whole service. */
export async function respond(
  { handle, status }: Route,
  service: Basics,
  call: Pick<Call<unknown>, "me" | "input" | "gone">,
  { req }: Context,
): Promise<Response> {
  const result = await handle({ ...call, service: service as Service, id: req.param("id") ?? "", request: req.raw });
  return result instanceof Response ? result : Response.json(result, { status });
}
