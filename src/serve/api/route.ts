import type { Context } from "hono";
import type * as v from "valibot";
import type { Actor } from "../../hub/hub.ts";
import type { Call } from "../../hub/operation.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";

/** What a thread has of the service. */
type Basics = Pick<Service, "hub" | "commits">;

export function callOf({ hub, commits }: Basics, me: Caller): Call<Actor> {
  return { hub, commits, me, access: me.operator ? "operator" : "member" };
}

interface Asked<Input> {
  service: Service;
  me: Caller;
  /** The query of a GET, or else the JSON body. */
  input: Input;
  /** The `:id` in the path. */
  id: string;
  request: Request;
  /** Aborts if the client hangs up. A thread does not learn of that. */
  gone?(): AbortSignal;
}

/** The server and the OpenAPI document are both made from these. */
export interface Route<Input = unknown, Output = unknown> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  forOperators?: boolean;
  /** It may list fields of the path too. */
  input?: v.GenericSchema<unknown, Input>;
  output: v.GenericSchema<unknown, Output>;
  status?: 201;
  /** The answer is server-sent events, and `output` is each one's data. */
  events?: true;
  /** A request with a body of at least this size is handled in a thread. With 0, all are. */
  threadFromBytes?: number;
  handle(call: Asked<Input>): Promise<NoInfer<Output> | Response>;
}

/** An answer may have more fields than its shape lists, but the compiler checks those that it does list. */
type Listed<T> = T extends (infer Item)[]
  ? Listed<Item>[]
  : T extends object
    ? { [Key in keyof T as string extends Key ? never : Key]: Listed<T[Key]> }
    : T;

export function route<Input, Output>(
  definition: Omit<Route<Input, Listed<Output>>, "output" | "threadFromBytes"> & {
    output: v.GenericSchema<unknown, Output>;
  },
): Route {
  return definition as Route;
}

/** Only an operation may be given less than the whole service. */
export async function respond(
  { handle, status }: Route,
  service: Basics,
  call: Pick<Asked<unknown>, "me" | "input" | "gone">,
  { req }: Context,
): Promise<Response> {
  const result = await handle({ ...call, service: service as Service, id: req.param("id") ?? "", request: req.raw });
  return result instanceof Response ? result : Response.json(result, { status });
}
