import { command } from "../src/cli/command.ts";
import { withHub } from "../src/cli/with-hub.ts";
import { Name } from "../src/hub/names.ts";
import { showTranscript } from "../src/status/transcript/show.ts";
import { Limit, usualLimit } from "../src/transcript/read.ts";

export default command({
  meta: { name: "transcript", description: "Print an agent's conversation" },
  examples: [
    "belay transcript builder",
    "belay transcript builder --follow",
    'belay transcript builder --search "npm test" --limit 5',
  ],
  args: {
    name: { type: "positional", required: true, schema: Name, description: "The agent, running or ended" },
    limit: {
      type: "string",
      valueHint: "n",
      schema: Limit,
      description: `The newest so many entries; by default ${usualLimit}`,
    },
    search: { type: "string", valueHint: "words", description: 'Only entries with all of these words, or "a phrase"' },
    follow: { type: "boolean", description: "Keep printing entries as they come" },
  },
  run: ({ args }) => withHub((hub) => showTranscript(hub, args)),
});
