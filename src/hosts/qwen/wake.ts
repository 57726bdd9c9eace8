import { env } from "../../env.ts";
import { withoutAngles } from "../hook-format.ts";
import { writeToInbox } from "../inbox-socket.ts";
import type { Waker } from "../wake-profile.ts";
import { awaitsModel } from "./transcript.ts";

export const qwenWaker: Waker = {
  // Past a burst of 30, Qwen drops all but one message in this time.
  startMs: 2000,
  firesNoHook: true,

  wake: ({ id }, text) =>
    writeToInbox(env("QWEN_CODE_MESSAGING_SOCKET") ?? "", [
      { msgV: 1, type: "auth", token: env("QWEN_CODE_MESSAGING_TOKEN") },
      {
        msgV: 1,
        msgId: crypto.randomUUID(),
        type: "user",
        fromName: "belay",
        toSessionId: id,
        message: { role: "user", content: withoutAngles(text) },
      },
    ]),

  // A turn that starts from its queue has no hook until its first call or its end.
  holdsQueue: ({ transcript }) => transcript !== null && awaitsModel(transcript),
};
