import * as v from "valibot";
import { parseName } from "../agents/caller.ts";
import { userName } from "../agents/infer.ts";
import { Drain } from "../drain/library/drain.ts";
import { instanceDisposed } from "../drain/library/events.ts";
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import { followConfig } from "../hub/follow-config.ts";
import type { LocalHub } from "../hub/local/local-hub.ts";
import { findName } from "../hub/local/names.ts";
import { Name } from "../hub/names.ts";
import { log } from "../log.ts";
import { neverWaitForReaders } from "../runtime/print.ts";
import { endingSignals } from "../runtime/signals.ts";
import { suspendBetweenTurns } from "../runtime/suspend.ts";
import { followStores } from "../store/follow.ts";
import { lockDeadline } from "../store/waiting.ts";
import { isLoopback } from "./loopback.ts";
import { type Server, type ServerOptions, startServer } from "./server.ts";
import { withTokens } from "./with-tokens.ts";

/** Half of what `docker stop` allows before it kills. Only a client that has stalled uses it up. */
const stopMsMax = 5_000;

interface Addresses extends Omit<Server, "stop"> {
  /** Whom `link` signs in. */
  as: string | null;
}

/** The name given, or else the login name, unless that is a room's or an agent's. */
function localPerson(hub: LocalHub, as: string | undefined): string | undefined {
  if (as !== undefined) return parseName(as, "--as");
  const variable = env("BELAY_AS");
  if (variable !== undefined) return parseName(variable, "BELAY_AS");
  const login = v.safeParse(Name, userName());
  if (!login.success) return undefined;
  const row = findName(hub.db, login.output);
  return !row || (row.kind === "member" && (row.human || !row.host)) ? login.output : undefined;
}

/** Serves until a signal comes, or a store goes. */
export function serve(options: ServerOptions, as: string | undefined, ready: (addresses: Addresses) => void) {
  return withTokens(async (tokens, hub) => {
    neverWaitForReaders();
    using _suspend = suspendBetweenTurns();
    const end = Promise.withResolvers<Error | undefined>();
    using _stores = followStores([hub.db, tokens.db], end.resolve);
    const { tcp } = options;
    const person = tcp && localPerson(hub, as);
    if (options.operator && !person) {
      const hint = tcp ? "add --as NAME" : "add --port, or use: belay hub token NAME --operator";
      throw new UsageError("--operator is for the link, and this server would print none", { hint });
    }
    const { stop, ...addresses } = await startServer(hub, tokens, { ...options, person });
    // Until now a signal simply ends it, also while it waits for a lock.
    for (const signal of endingSignals()) process.on(signal, () => end.resolve(undefined));
    if (tcp && !tcp.tls && !isLoopback(tcp.bind)) {
      const hint = "add --cert and --key, or keep to loopback and reach it through ssh or a proxy that has TLS";
      await log.warn(`${tcp.bind} is exposed without TLS: tokens and mail cross the network unencrypted`, hint);
    }
    if (tcp && !person) await log.info("for a link that signs you in to the web page, add --as NAME");
    using _config = followConfig(hub);
    const drain = new Drain({ deadlineMs: stopMsMax, log: () => {} });
    drain.on(instanceDisposed, "accepted requests", stop);
    try {
      ready({ ...addresses, as: person ?? null });
      const failure = await end.promise;
      if (failure) throw failure;
    } finally {
      // A write that waits for a lock is refused in time for its client to be told.
      using _waits = lockDeadline(stopMsMax / 2);
      // What is cut off here was never acknowledged, so its client tries again.
      for (const { message } of await drain.shutdown()) await log.warn(message);
    }
  });
}
