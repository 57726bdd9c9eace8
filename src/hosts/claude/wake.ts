import { env } from "../../env.ts";
import { pidOf } from "../../process/identity.ts";
import { writeToInbox } from "../inbox-socket.ts";
import type { HostSession, Waker } from "../wake-profile.ts";
import { readStatusFile } from "./status.ts";

const states = new Map([
  ["idle", "idle"],
  ["shell", "idle"],
  ["busy", "working"],
  ["waiting", "waiting"],
] as const);

function status({ id, owner }: HostSession) {
  const file = readStatusFile(pidOf(owner));
  const state = file?.sessionId === id ? states.get(file.status as never) : undefined;
  return state && { state, modifiedAt: file?.modifiedAt };
}

export const claudeWaker: Waker = {
  startMs: 1000,

  wake({ unattended }, content) {
    // Without the token, a Claude whose checks are off holds the message for its user. That also covers checks that
    // were switched off since the last hook.
    const token = unattended && env("CLAUDE_CODE_MESSAGING_TOKEN");
    const lines = [...(token ? [{ type: "auth", token }] : []), { type: "user", message: { role: "user", content } }];
    return writeToInbox(env("CLAUDE_CODE_MESSAGING_SOCKET") ?? "", lines);
  },

  status,

  holdsQueue: (session) => status(session)?.state === "waiting",
};
