import { mkdirSync, writeFileSync } from "node:fs";
import { startShell } from "./shell.ts";
import { belay, type Scratch } from "./support.ts";

/** Sets the project up for Claude, and starts a session in a stand-in for it. */
export function startHost(scratch: Scratch, session: string, mode: string) {
  const { root, state } = scratch;
  const transcript = `${root}/${session}.jsonl`;
  const tool = { tool_name: "Bash", tool_input: { command: "make" }, tool_response: { stdout: "ok\n".repeat(500) } };
  const input = { session_id: session, cwd: root, transcript_path: transcript, prompt: "go", ...tool };
  mkdirSync(state, { recursive: true });
  writeFileSync(`${state}/projects.json`, JSON.stringify({ [root]: { claude: { mode, unattended: false } } }));
  writeFileSync(`${root}/input`, JSON.stringify(input));
  writeFileSync(transcript, "");
  const env = { BELAY_AS: session, CLAUDE_CODE_MESSAGING_SOCKET: `${root}/inbox.sock` };
  const shell = startShell(scratch, "claude", { env });
  const hook = (event: string) => shell.run(`'${belay}' hook claude ${event} < input`);
  hook("SessionStart");
  return { ...shell, transcript, hook };
}
