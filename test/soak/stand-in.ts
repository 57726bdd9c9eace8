/**
 * Stands in for Claude Code in a tmux pane. It runs the hooks that setup installed, takes wakes on its inbox socket and
 * keys on its terminal, and asks for approvals. Its transcript is the evidence of what it read, for Belay and the run.
 */
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

/** What the run reads in a transcript. */
export type Note =
  | { event: "start"; name: string; conversation: string; pid: number }
  | { event: "read"; via: "hook" | "wake" | "keys"; text: string }
  | { event: "ask"; command: string }
  | { event: "answer"; command: string; behavior?: string }
  | { event: "failure"; text: string };

const toolMs = 400;
const asksEvery = 3;

const { HOME, BELAY_AS: name = "" } = process.env;
const [cwd, { pid }, args] = [process.cwd(), process, process.argv.slice(2)];
const resumed = args.includes("--resume") ? args[args.indexOf("--resume") + 1] : undefined;
const conversation = resumed ?? crypto.randomUUID();
const folder = `${HOME}/.claude/projects/${cwd.replace(/[^a-zA-Z\d]/g, "-")}`;
const transcript = `${folder}/${conversation}.jsonl`;
const socket = `${HOME}/inbox-${pid}.sock`;
const { hooks } = JSON.parse(readFileSync(".claude/settings.local.json", "utf8"));
const env = {
  ...process.env,
  CLAUDE_PID: String(pid),
  CLAUDE_CODE_SESSION_ID: conversation,
  CLAUDE_CODE_MESSAGING_SOCKET: socket,
};

function note(soak: Note, content?: string): void {
  const line = content ? { type: "user", message: { role: "user", content }, soak } : { type: "system", soak };
  appendFileSync(transcript, `${JSON.stringify(line)}\n`);
}

const read = (via: "hook" | "wake" | "keys", text: string) => note({ event: "read", via, text }, text);

let [status, draft] = ["idle", ""];

function draw(): void {
  const rule = "─".repeat(60);
  const top = status === "idle" ? "● Done." : "✻ Working…";
  process.stdout.write(`\x1b[H\x1b[2J${top}\r\n${rule}\r\n❯ ${draft}\x1b7\r\n${rule}\x1b8`);
}

function become(next: "idle" | "busy" | "waiting"): void {
  status = next;
  writeFileSync(`${HOME}/.claude/sessions/${pid}.json`, JSON.stringify({ sessionId: conversation, status }));
  draw();
}

const lineOf = (event: string): string | undefined => hooks[event]?.[0].hooks[0].command;

async function fire(event: string, fields: object = {}) {
  const line = lineOf(event);
  if (!line) return {};
  const input = { hook_event_name: event, session_id: conversation, cwd, transcript_path: transcript, ...fields };
  const hook = Bun.spawn(["sh", "-c", line], { env, stdin: Buffer.from(JSON.stringify(input)), stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([hook.stdout.text(), hook.stderr.text(), hook.exited]);
  if (code !== 0) note({ event: "failure", text: `${event} gave exit ${code}: ${stderr}` });
  const { reason, hookSpecificOutput: { additionalContext = reason, decision = undefined } = {} } = JSON.parse(
    stdout || "{}",
  );
  if (additionalContext) read("hook", additionalContext);
  return { text: additionalContext, decision };
}

let calls = 0;

/** With no answer from its hook, it goes on as if one had been given in its terminal. */
async function useTool(): Promise<void> {
  const command = `make ${name}-${pid}-${++calls}-target`;
  const call = { tool_name: "Bash", tool_input: { command } };
  await fire("PreToolUse", call);
  if (calls % asksEvery === 1 && lineOf("PermissionRequest")?.endsWith(" wait")) {
    become("waiting");
    note({ event: "ask", command });
    const { decision } = await fire("PermissionRequest", call);
    note({ event: "answer", command, behavior: decision?.behavior }, decision?.message);
    become("busy");
    if (decision?.behavior === "deny") return;
  }
  await Bun.sleep(toolMs);
  await fire("PostToolUse", call);
}

async function turn(via: "wake" | "keys", prompt: string): Promise<void> {
  become("busy");
  read(via, prompt);
  await fire("UserPromptSubmit", { prompt });
  await useTool();
  for (let again = false; (await fire("Stop", { stop_hook_active: again })).text; ) again = true;
  become("idle");
}

for (const path of [folder, `${HOME}/.claude/sessions`]) mkdirSync(path, { recursive: true });
// A kill may have cut the last line short.
appendFileSync(transcript, "\n");
note({ event: "start", name, conversation, pid });

let work: Promise<unknown> = fire("SessionStart", { source: resumed ? "resume" : "startup" }).then(() =>
  become("idle"),
);
const queue = (via: "wake" | "keys", prompt: string) => {
  work = work.then(() => turn(via, prompt));
};
if (args.includes("--")) queue("keys", args.at(-1) as string);

createServer((input) =>
  createInterface({ input }).on("line", (line) => {
    // A watcher that was killed may have sent half a line.
    if (line.endsWith('"}}')) queue("wake", JSON.parse(line).message.content);
  }),
).listen(socket);

process.stdin.setRawMode(true).setEncoding("utf8");
process.stdin.on("data", (keys: string) => {
  const lines = (draft + keys).split("\r");
  draft = lines.pop() as string;
  for (const line of lines.filter(Boolean)) queue("keys", line);
  draw();
});

for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => fire("SessionEnd").then(() => process.exit(0)));
