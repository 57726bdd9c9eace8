import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startHost } from "../host.ts";
import type { Scratch } from "../support.ts";
import { doctor, printing, type World } from "./growth.ts";

const dayMs = 86_400_000;

/** An old thread, then a long history in a room and between two members, then a few new messages. */
async function writeHistory(state: string, count: number): Promise<string> {
  const hub = await LocalHub.open(state);
  const ana = { name: "ana" };
  for (const name of ["ana", "bob"]) await hub.join({ name }, ["dev"]);
  for (const name of ["cy", "dee", "away"]) await hub.join({ name }, []);
  await hub.report({ name: "away" }, { host: "claude", state: "idle" });
  await hub.join(ana, ["quiet"]);
  const { id } = await hub.send(ana, { to: "quiet", body: "a rare question" });
  await hub.send({ name: "dee" }, { to: "quiet", body: "its answer", replyTo: id });
  const draft = (index: number) => ({
    to: ["away", "dev"][index % 10] ?? "bob",
    body: `Message ${index}: the build passed, and the review is ready for a second look.`,
  });
  await hub.sendAll(Array.from({ length: count }, (_, index) => ({ me: ana, draft: draft(index) })));
  await hub.db.write(() => {
    hub.db.run("UPDATE receipts SET state = 1 WHERE member != (SELECT id FROM names WHERE name = 'away')");
    hub.db.run("UPDATE messages SET at = at - ?", dayMs);
    hub.db.run("UPDATE spans SET latest = latest - ?", dayMs);
  });
  for (const body of ["one", "two"]) await hub.send(ana, { to: "cy", body });
  await hub.close();
  return id;
}

/** A tenth of the history is pending for an agent who is away. */
export async function messages(scratch: Scratch, count: number): Promise<World> {
  const id = await writeHistory(scratch.state, count);
  const host = startHost(scratch, "agent", "turn");
  const prints = (lines: number, command: string) => printing(scratch, lines, command);
  return {
    jobs: [
      ["inbox, the first 20 of a backlog", "flat", prints(20, "inbox --peek --limit 20 --as away")],
      ["inbox, the whole backlog", "linear", prints(count / 10, "inbox --peek --as away")],
      ["a hook", "flat", () => host.hook("PostToolUse")],
      ["rooms", "flat", prints(3, "hub rooms --json")],
      ["who", "flat", prints(6, "hub who --json")],
      ["status", "flat", prints(2, "status --json")],
      ["needs", "flat", prints(1, "needs")],
      ["show", "flat", prints(1, `hub show ${id} --json`)],
      ["log --limit", "flat", prints(20, "hub log --limit 20")],
      ["log of a quiet room", "flat", prints(2, "hub log quiet")],
      ["log --thread", "flat", prints(2, `hub log --thread ${id}`)],
      ["log --search", "flat", prints(1, "hub log --search rare")],
      ["log --since", "flat", prints(2, "hub log --since 1h")],
      ["log of a quiet member", "flat", prints(1, "hub log dee")],
      ["log of a busy room", "linear", prints(count / 10, "hub log dev")],
      ["doctor", "linear", () => doctor(scratch)],
    ],
    [Symbol.asyncDispose]: host[Symbol.asyncDispose],
  };
}
