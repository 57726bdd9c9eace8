import { command } from "../../src/cli/command.ts";
import { UsageError } from "../../src/errors.ts";
import { Host } from "../../src/hosts/names.ts";
import { hostNames } from "../../src/hosts/profile.ts";
import { Name } from "../../src/hub/names.ts";
import { log } from "../../src/log.ts";
import { Prompt, Role, SessionName } from "../../src/pane/names.ts";
import { formatResults, howToAnswer } from "../../src/pane/results.ts";
import { startAgent } from "../../src/pane/start.ts";
import { withRemembered } from "../../src/pane/start-request.ts";

export default command({
  meta: { name: "start", description: "Open a named agent in tmux, set up and supervised" },
  examples: [
    "belay pane start ana --host claude",
    "belay pane start bob --host codex --dir ~/api -- --model o3",
    "belay pane start ana --host claude --resume",
  ],
  args: {
    name: { type: "positional", required: true, schema: Name, description: "The name that its mail goes to" },
    host: { type: "string", valueHint: "host", schema: Host, description: `Required: ${hostNames.join(", ")}` },
    dir: { type: "string", valueHint: "dir", description: "The folder that it works in (default: this one)" },
    session: { type: "string", valueHint: "name", schema: SessionName, description: "The tmux session, made if new" },
    unattended: { type: "boolean", description: "Let mail wake it even with its permission checks off" },
    resume: { type: "boolean", description: "Go on with the name's last conversation in this project" },
    worktree: { type: "boolean", description: "Give it a git worktree and a branch of its own" },
    role: { type: "string", valueHint: "text", schema: Role, description: "Told at its start, and after a compaction" },
    prompt: { type: "string", valueHint: "text", schema: Prompt, description: "Its first prompt" },
  },
  passthrough: "host's arguments",
  async run({ args, rest, print }) {
    const { name, host, dir, session, unattended, resume, worktree, role, prompt } = args;
    if (!host) throw new UsageError("--host is missing", { hint: `the hosts are ${hostNames.join(", ")}` });
    const asked = { name, host, dir, session, unattended, resume, worktree, role, prompt, args: rest };
    const { pane: result } = await startAgent(await withRemembered(asked));
    print(result, () => formatResults([result]));
    if (result.status === "WAITING") await log.info(`${name} is asking something`, howToAnswer(result.target));
  },
});
