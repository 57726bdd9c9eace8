import { command } from "../src/cli/command.ts";
import { asMe } from "../src/cli/with-hub.ts";
import { Count, Duration } from "../src/text/values.ts";
import { lineFormat } from "../src/watch/line.ts";
import { outputKind, refuseNowhere } from "../src/watch/output.ts";
import { lineSink } from "../src/watch/sinks/lines.ts";
import { watch } from "../src/watch/watch.ts";

export default command({
  meta: { name: "watch", description: "Stream your mail, a line each" },
  examples: ["belay watch --as bob", "belay watch --as bob --count 1 --timeout 5m --json"],
  args: {
    count: { type: "string", valueHint: "n", schema: Count, description: "Stop after so many messages" },
    timeout: { type: "string", valueHint: "duration", schema: Duration, description: "Stop after so long" },
    "no-ack": { type: "boolean", description: "Mark nothing; use belay hub ack when the work is done" },
  },
  async run({ args }) {
    refuseNowhere(outputKind());
    const sink = lineSink(lineFormat(args.json));
    return asMe(args, (hub, me) =>
      watch(hub, me, { sink, ack: !args["no-ack"], count: args.count, timeoutMs: args.timeout }),
    );
  },
});
