import { answerRequest, formatAnswered } from "../src/cli/answer.ts";
import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "deny", description: "Refuse one request of an agent" },
  examples: ["belay deny 7k2m9xq4", 'belay deny 7k2m9xq4 "use the staging database"'],
  args: {
    id: { type: "positional", required: true, description: "As belay needs shows it" },
    reason: { type: "positional", required: false, many: true, description: "Why, for the agent to read" },
  },
  async run({ args, print }) {
    print(await answerRequest(args.id, { answer: "deny", reason: args.reason.join(" ") || undefined }), formatAnswered);
  },
});
