import type * as v from "valibot";
import type { Actor, Draft, TrackedMessage } from "./hub.ts";
import type { LocalHub } from "./local/local-hub.ts";

/**
 * Who may call an operation. Over HTTP each needs a token, and "operator" an operator's. On the hub's machine, only
 * "member" needs a name.
 */
export type Who = "anyone" | "member" | "operator";

export interface Call<Me = Actor | undefined> {
  hub: LocalHub;
  me: Me;
  /** Whose token the call came with, or "local" on the hub's machine. A member sees only its own direct mail. */
  access: "local" | "operator" | "member";
  /** A server's way to put the sends that come together in one commit. */
  commits?: { send(me: Actor, draft: Draft): Promise<TrackedMessage> };
}

/** One thing that a hub does. Its schemas are functions, so that a command on the hub's machine never builds them. */
export interface Operation<Input = unknown, Output = unknown, May extends Who = Who> {
  /** Each `:field` is filled from the input. The other fields are a GET's query, or a POST's body. */
  route: `${"GET" | "POST"} /v1/${string}`;
  summary: string;
  who: May;
  /** They must accept what they give, since a client sends what a local caller would pass. */
  input?(): v.ObjectEntries;
  output?(): v.GenericSchema<unknown, NoInfer<Output>>;
  status?: 201;
  /** A server handles a request with a body of at least this size in a thread. With 0, all of them. */
  threadFromBytes?: number;
  /**
   * A client makes one attempt, of at most this long. Otherwise it tries until it is answered, so a repeat must do no
   * harm. For that it fills in an input named `key`, if the caller gave none.
   */
  onceMs?: number;
  run(call: Call<May extends "member" ? Actor : Actor | undefined>, input: Input): Promise<Output>;
  /** Offers it to models, over MCP. An operator's operation is never offered. */
  tool?: Tool<Output>;
}

interface Tool<Output> {
  name: string;
  description: string;
  lines(output: Output, me: Actor | undefined): string[];
  /** How to see the lines that do not fit in one result. */
  rest?: string;
  /** Inputs that a model is not asked for, since the tool finds them out where it runs. */
  supplies?: Record<string, (input: Record<string, unknown>) => Promise<unknown>>;
}

export function operation<Output, May extends Who, Fields extends v.ObjectEntries = Record<never, never>>(
  entry: Operation<v.InferOutput<v.ObjectSchema<NoInfer<Fields>, undefined>>, Output, May> & { input?(): Fields },
): Operation<v.InferOutput<v.ObjectSchema<Fields, undefined>>, Output, May> {
  return entry;
}

export function splitRoute({ route }: Pick<Operation, "route">) {
  return route.split(" ") as ["GET" | "POST", string];
}

/** A `:field` in a path. */
export const pathField = /:(\w+)/g;
