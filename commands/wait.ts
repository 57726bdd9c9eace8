import * as v from "valibot";
import { command } from "../src/cli/command.ts";
import { withHub } from "../src/cli/with-hub.ts";
import { Name } from "../src/hub/names.ts";
import { agentStates } from "../src/hub/states.ts";
import { statusOf } from "../src/status/fields.ts";
import { withTokens } from "../src/status/tokens.ts";
import { waitFor } from "../src/status/wait.ts";
import { lockDeadline } from "../src/store/waiting.ts";
import { oneLine } from "../src/text/escape.ts";
import { Duration } from "../src/text/values.ts";

const expected = `expected one or more of ${agentStates.join(", ")}`;

const States = v.pipe(
  v.string(),
  v.transform((text) =>
    text
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  ),
  v.array(v.picklist(agentStates, expected)),
  v.nonEmpty(expected),
);

export default command({
  meta: { name: "wait", description: "Wait until agents are idle, or in another state" },
  examples: [
    'belay send builder "run the tests" && belay wait builder --timeout 20m',
    "belay wait builder reviewer --until idle,waiting,failed",
  ],
  args: {
    name: { type: "positional", required: true, many: true, schema: Name, description: "The agents to wait for" },
    until: {
      type: "string",
      valueHint: "state,…",
      schema: States,
      description: "Any of these states; by default idle, with no mail waiting",
    },
    timeout: {
      type: "string",
      valueHint: "duration",
      schema: Duration,
      description: "Give up after so long, with exit 4",
    },
  },
  async run({ args, printAll }) {
    using _waits = lockDeadline(args.timeout);
    const agents = await withHub((hub) => waitFor(hub, args.name, args.until ?? ["idle"], args.timeout));
    printAll((args.json ? await withTokens(agents) : agents).map(statusOf), (all) =>
      all.map(({ name, state }) => oneLine(`${name} ${state}`)).join("\n"),
    );
  },
});
