import { ownerKey, sessionKey } from "../agents/my-agent.ts";
import { readAgent } from "../agents/record.ts";
import { monitorChannel } from "../delivery/channels/monitor.ts";
import { stdoutChannel } from "../delivery/channels/stdout.ts";
import { lineFormat } from "../delivery/frame.ts";
import type { Channel } from "../delivery/loop.ts";
import { betweenHooks } from "../delivery/receipts.ts";
import { BelayError, RefusedError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import type { Actor, Hub } from "../hub/hub.ts";
import { offersMax } from "../hub/limits.ts";
import { sameName } from "../hub/names.ts";
import { formatIdentity, type Identity } from "../process/identity.ts";
import { Output } from "../runtime/output.ts";
import { openPrivateStore } from "../store/private.ts";

/** A message that comes back does so within a few pauses of the agent, so older ones need not be remembered. */
const rememberedMax = 1024;

export interface Launch {
  host?: HostName;
  session?: string;
  owner?: Identity;
  bounded: boolean;
  json: boolean;
}

/** Counts the tries, and leaves a message's last one to the hooks: a stream that lost it twice would lose it again. */
function countTries(): (id: string) => void {
  const tries = new Map<string, number>();
  return (id) => {
    const count = (tries.get(id) ?? 0) + 1;
    if (count >= offersMax) {
      throw new BelayError(
        "what this watcher writes does not reach the conversation, so it leaves the mail to the hooks",
        {
          hint: "start it with the monitor tool, with no pipe or redirection",
        },
      );
    }
    tries.set(id, count);
    if (tries.size > rememberedMax) tries.delete(tries.keys().next().value as string);
  };
}

async function hasHooks(hub: Hub, me: Actor, host: HostName, { session, owner }: Launch): Promise<boolean> {
  const keys = [sessionKey({ [host]: session }), owner ? ownerKey(formatIdentity(owner)) : ""];
  return sameName((await hub.identify(keys.filter(Boolean))) ?? "", me.name);
}

/** Where `belay watch` puts mail: plain lines, unless a host's monitor tool may be reading them. */
export async function outputChannel(hub: Hub, me: Actor, launch: Launch): Promise<Channel> {
  const { host, bounded, json } = launch;
  const limits = host && hosts[host].hooks.monitor;
  if (!host || !limits) return stdoutChannel(lineFormat(json));
  const output = new Output();
  const wrong = output.kind === limits.wrongOutput?.kind;
  if (wrong && !bounded) {
    throw new RefusedError(`standard output is a ${output.kind}, where ${host} would never read the mail`, {
      hint: limits.wrongOutput?.hint,
    });
  }
  // A bounded watch that is run by the shell tool, or piped to a script, is read whole when it ends.
  if (bounded && (wrong || output.kind === "pipe")) return stdoutChannel(lineFormat(json));
  if (!(await hasHooks(hub, me, host, launch))) return monitorChannel({ output, limits, json });
  const receipts = { session: `${host}:${launch.session ?? ""}`, admit: countTries() };
  // A sandbox keeps it from the store, and leaves the markers to the hooks.
  const db = await openPrivateStore().catch(() => undefined);
  if (!db) return monitorChannel({ output, limits, json, receipts });
  const current = () => readAgent(db, me.name);
  // Over HTTP every key gives the token's name, whether or not hooks run here.
  if (!current()?.session) return monitorChannel({ output, limits, json });
  const agent = { current, upkeep: betweenHooks({ db, hub }, current) };
  return monitorChannel({ output, limits, json, receipts, agent });
}
