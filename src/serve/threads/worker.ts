/** The inside of one of `threads.ts`'s threads. */
import { Hono } from "hono";
import { prepareToServe } from "#runtime/idle";
import type { Config } from "../../config/load.ts";
import { BelayError } from "../../errors.ts";
import type { LogQuery } from "../../hub/hub.ts";
import { places } from "../../hub/local/history.ts";
import { LocalHub } from "../../hub/local/local-hub.ts";
import { explainFailure } from "../../store/failures.ts";
import { type Given, givenBy, inputOf } from "../api/input.ts";
import { type Route, respond } from "../api/route.ts";
import { routes } from "../api/routes.ts";
import { Commits } from "../commits.ts";
import { type Failure, toFailure } from "../failures.ts";
import { overviews } from "../page/overview.ts";
import { pageViews } from "../page/views.ts";
import type { Caller } from "../tokens.ts";

export type Order = { open: string } | { job: keyof Jobs; args: unknown[]; config: Config } | { close: true };
export type Reply = { result: unknown } | { failure: Failure } | { bug: unknown };

/** A request that the main thread has admitted, and read. */
interface Admitted {
  me: Caller;
  method: string;
  url: string;
  body?: Uint8Array;
}

function jobsOn(hub: LocalHub) {
  const service = { hub, commits: new Commits(hub) };
  const app = new Hono<{ Bindings: Admitted }>();
  for (const entry of routes.filter(({ threadFromBytes }) => threadFromBytes !== undefined)) {
    app.on(entry.method, entry.path, (context) => {
      const { me, body } = context.env;
      const input = inputOf(entry, givenBy(context, body));
      return respond(entry, service, { me, input }, context);
    });
  }
  const overview = overviews(hub);
  app.route("/page", pageViews(hub, overview));
  app.onError((error) => Promise.reject(error));
  return {
    /** Gives nothing if there is no such route. */
    async answer(admitted: Admitted) {
      const response = await app.fetch(new Request(admitted.url, { method: admitted.method }), admitted);
      if (response.status === 404) return undefined;
      return { status: response.status, headers: [...response.headers], body: await response.arrayBuffer() };
    },
    /** The input of `routes[index]`. */
    parse: async (index: number, given: Given) => inputOf(routes[index] as Route, given),
    overview,
    places: (query: LogQuery, count: number) => places(hub.db, query, count),
  };
}

export type Jobs = ReturnType<typeof jobsOn>;

let opened: { hub: LocalHub; jobs: Jobs } | undefined;

async function obey(order: Order): Promise<unknown> {
  if ("open" in order) {
    const hub = await LocalHub.open(order.open);
    opened = { hub, jobs: jobsOn(hub) };
    return undefined;
  }
  if (!opened) throw new Error("the thread has no store");
  if ("close" in order) return opened.hub.close();
  opened.hub.config = order.config;
  return (opened.jobs[order.job] as (...args: unknown[]) => unknown)(...order.args);
}

function failed(thrown: unknown): Reply {
  const error = explainFailure(thrown);
  return error instanceof BelayError ? { failure: toFailure(error).failure } : { bug: error };
}

export function takeOrders(): void {
  prepareToServe();
  const port = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;
  port.onmessage = async ({ data }) => port.postMessage(await obey(data).then((result) => ({ result }), failed));
  port.postMessage({ result: undefined });
}
