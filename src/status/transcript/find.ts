/** Finds the conversation that a name stands for, or says why there is none to read here. */
import { BelayError, RefusedError, UsageError } from "../../errors.ts";
import type { Hub } from "../../hub/hub.ts";
import { isGone } from "../../hub/states.ts";
import { hasPrivateStore, ownsPrivateStore } from "../../store/existing.ts";
import {
  firstCursor,
  locateTranscript,
  readTranscript,
  type TranscriptPage,
  type TranscriptQuery,
} from "../../transcript/read.ts";
import { findTeammate } from "../find.ts";
import { lookAtTeam } from "../team.ts";
import type { Teammate } from "../teammate.ts";

function whyNoRecord({ name, human, state, remote, machine }: Teammate): BelayError {
  if (state === null) {
    return new UsageError(`${name} ${human ? "is a person" : "has no agent"}, and so has no transcript`, {
      hint: `for the messages, run: belay hub log ${name}`,
    });
  }
  const there = `belay transcript ${name}`;
  if (remote)
    return new RefusedError(`${name} runs on ${machine}, and its transcript stays there`, {
      hint: `on ${machine}, run: ${there}`,
    });
  if (hasPrivateStore() && !ownsPrivateStore()) {
    return new RefusedError("transcripts are private, and this looks like a sandbox: the state folder is read-only", {
      hint: `outside the sandbox, run: ${there}`,
    });
  }
  return new RefusedError(
    `there is no record of ${name} here: it runs on another machine, or across a container's wall`,
    {
      hint: `where it runs, run: ${there}. If that is here, see: belay doctor`,
    },
  );
}

/** For a follower, a conversation that has yet to begin is an empty one. */
export async function transcriptOf(hub: Hub, typed: string, query: TranscriptQuery): Promise<TranscriptPage> {
  const agent = findTeammate(await lookAtTeam(hub), typed);
  const { name, record, state } = agent;
  if (!record) throw whyNoRecord(agent);
  const { session, host } = record;
  const place = session && (await locateTranscript(session));
  if (place?.found) return readTranscript(place, query);
  if (query.after && (query.after !== firstCursor || !isGone(state))) return { entries: [], cursor: query.after };
  if (!place?.path) {
    throw new BelayError(`no hook of ${name} has said where its conversation is`, {
      hint: `it may have had no prompt yet, or ${host} has no hooks. For its screen, run: belay pane peek ${name}`,
    });
  }
  throw new BelayError(`${name}'s transcript is missing, or may not be read: ${place.path}`, {
    hint: `${host} makes it at the first prompt, and may delete it when it is old`,
  });
}
