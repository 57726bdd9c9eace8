import { answerRequest, formatAnswered } from "../src/cli/answer.ts";
import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "approve", description: "Allow one request of an agent, once" },
  examples: ["belay approve 7k2m9xq4"],
  args: { id: { type: "positional", required: true, description: "As belay needs shows it" } },
  async run({ args, print }) {
    print(await answerRequest(args.id, { answer: "approve" }), formatAnswered);
  },
});
