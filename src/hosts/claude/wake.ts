import { connect } from "node:net";
import { env } from "../../env.ts";
import { pidOf } from "../../process/identity.ts";
import type { HostSession, Waker } from "../wake-profile.ts";
import { readStatusFile } from "./status.ts";

/** Claude reads its socket at once, even while it is busy. */
const acceptMsMax = 5000;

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
    return new Promise((resolve, reject) => {
      const socket = connect({ path: env("CLAUDE_CODE_MESSAGING_SOCKET") ?? "" });
      socket.setTimeout(acceptMsMax, () => socket.destroy(new Error("Claude's inbox socket takes nothing")));
      socket.on("error", reject).on("finish", resolve).resume();
      socket.end(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    });
  },

  status,

  holdsQueue: (session) => status(session)?.state === "waiting",
};
