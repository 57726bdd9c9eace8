import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { escapeBody, historyFrame } from "../../src/delivery/frame.ts";
import type { Message } from "../../src/hub/hub.ts";
import { Name } from "../../src/hub/names.ts";
import { Count, Duration } from "../../src/text/values.ts";
import { wallMs } from "../../src/time.ts";

const formatEntry = (message: Message) => `${historyFrame(message)}: ${escapeBody(message.body)}`;

export default command({
  meta: { name: "log", description: "Print history, oldest first; marks nothing" },
  examples: ["belay hub log dev --since 1h", 'belay hub log --search "flaky test" --limit 10'],
  args: {
    name: { type: "positional", required: false, schema: Name, description: "A room, or a member's own messages" },
    since: { type: "string", valueHint: "duration", schema: Duration, description: "Only the last so long" },
    limit: { type: "string", valueHint: "n", schema: Count, description: "Only the newest so many" },
    search: { type: "string", valueHint: "words", description: 'All of these words, "a phrase" or prefix*' },
    thread: { type: "string", valueHint: "id", description: "The thread that this message is in" },
  },
  async run({ args: { name, since, limit, search, thread }, print }) {
    const query = { about: name, since: since === undefined ? undefined : wallMs() - since, limit, search, thread };
    await withHub(async (hub) => {
      for await (const message of hub.log(query)) print(message, formatEntry);
    });
  },
});
