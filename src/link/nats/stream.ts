/** A team's stream: its names, and making it or setting it as asked. */
import {
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  type StreamConfig,
  type StreamInfo,
} from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { BelayError, RefusedError } from "../../errors.ts";
import { pause } from "../../time.ts";

export interface StreamWish {
  replicas?: number;
  /** Zero keeps changes for ever. */
  retentionMs?: number;
}

/** The fewest that outlive one server. */
const clusterReplicas = 3;

/** Belay does not use the duplicate window, but NATS refuses a retention that is shorter than it. */
export const retentionMsMin = 100;

/** JetStream's code for too few servers being up. */
const noPeers = 10005;

/** A cluster counts a stream that it is making before it can show it. */
const rivalMs = 300;

export function namesOf(team: string) {
  return { stream: `belay-${team}`, changes: `belay.${team}.changes`, presence: `belay.${team}.presence` };
}

async function existing(manager: JetStreamManager, stream: string): Promise<StreamInfo | undefined> {
  try {
    return await manager.streams.info(stream);
  } catch (error) {
    if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound) return undefined;
    throw error;
  }
}

function settings({ replicas, retentionMs }: StreamWish) {
  return {
    ...(replicas === undefined ? {} : { num_replicas: replicas }),
    ...(retentionMs === undefined ? {} : { max_age: nanos(retentionMs), duplicate_window: nanos(retentionMsMin) }),
  };
}

async function make(manager: JetStreamManager, team: string, asked: Partial<StreamConfig>): Promise<StreamInfo> {
  const { stream, changes } = namesOf(team);
  const description = `Changes to the Belay team ${team}`;
  try {
    return await manager.streams.add({ name: stream, subjects: [changes], description, ...asked });
  } catch (error) {
    if (!(error instanceof JetStreamApiError)) throw error;
    if (error.code === noPeers) {
      const hint = "the link goes on trying: start the other servers, or ask for fewer with --replicas";
      throw new BelayError(`too few servers can take its ${asked.num_replicas} replicas (${error.message})`, { hint });
    }
    // Of two links that make it at once, one may be told that the name, the subject or the account's quota is taken.
    await pause(rivalMs);
    const rivals = await existing(manager, stream);
    if (!rivals) throw error;
    return rivals;
  }
}

/** Makes the stream if it is missing. With `change`, one that exists is set as wished. */
export async function ensureStream(
  manager: JetStreamManager,
  team: string,
  wish: StreamWish,
  { clustered, change }: { clustered: boolean; change: boolean },
): Promise<StreamInfo> {
  const { stream, changes } = namesOf(team);
  // A lone nats-server 2.9 would accept the update, and go on keeping one copy.
  if (!clustered && (wish.replicas ?? 1) > 1) {
    const hint = "leave out --replicas, or give the address of a NATS cluster";
    throw new RefusedError("a server that is in no cluster can keep only one replica", { hint });
  }
  const asked = { num_replicas: clustered ? clusterReplicas : 1, ...settings(wish) };
  const info = (await existing(manager, stream)) ?? (await make(manager, team, asked));
  const { subjects = [], retention, num_replicas, max_age } = info.config;
  if (retention !== "limits" || subjects.join() !== changes) {
    throw new RefusedError(`the stream ${stream} is not a Belay team's, and was left untouched`, {
      hint: `use another --team, or give it the one subject ${changes} and the retention policy "limits"`,
    });
  }
  const wanted = { num_replicas, max_age, ...settings(wish) };
  const differs = wanted.num_replicas !== num_replicas || wanted.max_age !== max_age;
  return change && differs ? manager.streams.update(stream, wanted) : info;
}

/** Too few servers are up, or another machine has just made the stream. */
const passingCodes = [noPeers, 10058];
const subjectTaken = 10065;
const unavailable = 503;

/** The refusal that an error from `ensureStream` amounts to, if trying again cannot help. */
export function streamRefusal(error: unknown, team: string): RefusedError | undefined {
  if (error instanceof RefusedError) return error;
  const { name, message, cause } = error as Error;
  if (name === "JetStreamNotEnabled") {
    const hint = "start nats-server with --jetstream, and allow it for this account";
    return new RefusedError("JetStream is not enabled there", { hint });
  }
  if ([error, cause].some((one) => (one as Error | undefined)?.name === "PermissionViolationError")) {
    const hint = `allow this user belay.${team}.>, _INBOX.>, $JS.ACK.> and the $JS.API subjects of its stream`;
    return new RefusedError(`NATS refused: ${message}`, { hint });
  }
  if (!(error instanceof JetStreamApiError)) return undefined;
  if (error.status === unavailable || passingCodes.includes(error.code)) return undefined;
  const { stream, changes } = namesOf(team);
  const hint =
    error.code === subjectTaken
      ? `use another --team, or take ${changes} out of the other stream's subjects`
      : `check --replicas and --retention against the servers' limits, or make it yourself, with the one subject ${changes}`;
  return new RefusedError(`NATS refused the stream ${stream}: ${message}`, { hint });
}
