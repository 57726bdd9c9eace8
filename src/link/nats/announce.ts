/** Says who is here, and notes who is elsewhere. */

import { safeParse } from "valibot";
import { after, wallMs } from "../../time.ts";
import { Wakeup } from "../../wakeup.ts";
import { wireVersion } from "../changes.ts";
import { parseJson } from "../envelope.ts";
import { Announcement, hear, membersHere, newsOf } from "../presence.ts";
import { everyPulse } from "../pulse.ts";
import type { Line } from "./line.ts";
import { namesOf } from "./stream.ts";

/** A listener that comes or goes rings as mail does, which is too often to look at once. */
const lookMs = 500;

function listen({ hub, nats, team, machine, troubles, signal }: Line, newcomer: () => void): void {
  /** Each machine's members, as last stored. */
  const heard = new Map<string, string>();
  nats.subscribe(namesOf(team).presence, {
    callback(error, message) {
      if (error) return troubles.report("hear other machines", error);
      const { success, output } = safeParse(Announcement, parseJson(message.data));
      if (!success || output.machine.id === machine.id || signal.aborted) return;
      const { id } = output.machine;
      const members = JSON.stringify(output.members);
      const [known, changed] = [heard.has(id), heard.get(id) !== members];
      if (output.leaving) heard.delete(id);
      else heard.set(id, members);
      hear(hub.db, output, changed).then(
        () => {
          if (changed || output.leaving) hub.bell.ringStates();
          if (!known) newcomer();
        },
        // It will be said again, and the other parts of the link report a store that cannot be written.
        () => heard.delete(id),
      );
    },
  });
}

export async function keepAnnouncing(line: Line): Promise<void> {
  const { hub, nats, machine, signal } = line;
  const wakeup = new Wakeup();
  signal.addEventListener("abort", wakeup.ring);
  let said: string | undefined;
  const sayAgain = () => {
    said = undefined;
    wakeup.ring();
  };
  let cancelLook: (() => void) | undefined;
  const stops = [
    everyPulse(sayAgain),
    hub.bell.listen("states", wakeup.ring),
    hub.bell.listen("mail", () => {
      cancelLook ??= after(lookMs, wakeup.ring);
    }),
  ];
  // A machine that has just come should not have to wait to learn who is here.
  listen(line, sayAgain);
  await line.troubles.keepTrying("say who is here", signal, async ({ working }) => {
    for (; ; await wakeup.rest()) {
      cancelLook?.();
      cancelLook = undefined;
      const leaving = signal.aborted;
      const members = membersHere(hub);
      const text = newsOf(members);
      if (!leaving && text === said) continue;
      const announcement: Announcement = { v: wireVersion, machine, now: wallMs(), leaving, members };
      nats.publish(namesOf(line.team).presence, JSON.stringify(announcement));
      if (leaving) return;
      said = text;
      working();
    }
  });
  for (const stop of stops) stop();
}
