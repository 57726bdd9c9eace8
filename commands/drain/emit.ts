import * as v from "valibot";
import { command } from "../../src/cli/command.ts";
import { EventName } from "../../src/config/event-name.ts";
import { emitFromScript } from "../../src/drain/script.ts";
import { neverWaitForReaders } from "../../src/runtime/print.ts";
import { Count, Duration } from "../../src/text/values.ts";

/** Several times the longest id that a host makes. */
const sessionCharactersMax = 256;

const SessionId = v.pipe(
  v.string(),
  v.maxLength(sessionCharactersMax, `the limit is ${sessionCharactersMax} characters`),
);

export default command({
  meta: { name: "emit", description: "Fire an event from a script" },
  examples: [
    "belay drain emit turn.started",
    "belay drain emit session.idle --failed",
    "belay drain emit tests.passed",
  ],
  args: {
    event: {
      type: "positional",
      required: true,
      schema: EventName,
      description: "turn.started, session.idle, server.instance.disposed, or one of your own",
    },
    session: { type: "string", valueHint: "id", schema: SessionId, description: "Keep this session's turns apart" },
    owner: { type: "string", valueHint: "pid", schema: Count, description: "The process whose death ends the turn" },
    failed: { type: "boolean", description: "End the turn with error status" },
    deadline: { type: "string", valueHint: "duration", schema: Duration, description: "Wait for so long at most (5s)" },
  },
  async run({ args: { event, session, owner, failed, deadline }, print }) {
    neverWaitForReaders();
    const { fired, exitCode } = await emitFromScript({
      type: event,
      session,
      ownerPid: owner,
      failed,
      deadlineMs: deadline,
    });
    print({ event, fired }, () => "");
    return exitCode;
  },
});
