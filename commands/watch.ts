import { prepareToIdle } from "#runtime/idle";
import { command } from "../src/cli/command.ts";
import { asMe } from "../src/cli/with-hub.ts";
import { Host } from "../src/hosts/names.ts";
import { outputKind, refuseNowhere } from "../src/runtime/output.ts";
import { neverWaitForReaders } from "../src/runtime/print.ts";
import { lockDeadline } from "../src/store/waiting.ts";
import { Count, Duration } from "../src/text/values.ts";
import type { Binding } from "../src/watch/binding/bind.ts";
import { logFailure } from "../src/watch/binding/exits.ts";
import { OwnerFlag } from "../src/watch/binding/owner.ts";
import { SessionId } from "../src/watch/binding/session.ts";
import { outputChannel } from "../src/watch/output.ts";
import { watch } from "../src/watch/watch.ts";

export default command({
  meta: { name: "watch", description: "Stream your mail, a line each" },
  examples: [
    "belay watch --as bob",
    "belay watch --host grok",
    "belay watch --as alerts --owner none",
    "belay watch --as bob --count 1 --timeout 5m --json",
  ],
  args: {
    host: { type: "string", schema: Host, description: "Bind to an agent of this host" },
    session: { type: "string", valueHint: "id", schema: SessionId, description: "The agent's session, if known" },
    project: { type: "string", valueHint: "dir", description: "The agent's folder (default: this one)" },
    owner: {
      type: "string",
      valueHint: "pid|none",
      schema: OwnerFlag,
      description: "End with this process; none for a service",
    },
    count: { type: "string", valueHint: "n", schema: Count, description: "Stop after so many messages" },
    timeout: { type: "string", valueHint: "duration", schema: Duration, description: "Stop after so long" },
    "no-ack": { type: "boolean", description: "Mark nothing; use belay hub ack when the work is done" },
  },
  async misused(error) {
    await logFailure({}, error);
    throw error;
  },
  async run({ args }) {
    const { host, session, project, owner, count, timeout: timeoutMs } = args;
    const bounded = count !== undefined || timeoutMs !== undefined;
    if (!bounded) prepareToIdle();
    neverWaitForReaders();
    using _waits = lockDeadline(timeoutMs);
    try {
      refuseNowhere(outputKind());
      return await asMe(args, (hub, me) => {
        const channel = (binding: Binding) => outputChannel(hub, me, { ...binding, bounded, json: args.json });
        return watch(hub, me, { channel, ack: !args["no-ack"], count, timeoutMs, host, session, project, owner });
      });
    } catch (error) {
      await logFailure({ name: args.as, host }, error);
      throw error;
    }
  },
});
