// Written by `belay setup`, which will overwrite changes. It only relays Pi's events to `belay hook`.
import { relay } from "../relay.plugin.js";

/** Pi as it was started. Its single executable names a script that exists only inside it. */
function commandLine() {
  const [, script, ...args] = process.argv;
  const program = script.includes("$bunfs") ? [] : [...process.execArgv, script];
  // Without a terminal it answers once and exits, as with this flag.
  const implied = process.stdin.isTTY && process.stdout.isTTY ? [] : ["--print"];
  return [process.execPath, ...program, ...implied, ...args];
}

/** The person is shown mail, but not the rules alone. */
const message = (content) => ({ customType: "belay", content, display: content.includes("[belay receipt ") });

/** What a call is about, without the contents of any file. The result of a script's own call is not the model's to read. */
const toolFields = ({ toolName, toolCallId, parentToolCallId, input }) => ({
  tool_name: toolName,
  tool_use_id: toolCallId,
  // Pi drops an @ before a path.
  tool_input: { command: input.command, file_path: input.path?.replace?.(/^@/, "") },
  agent_id: parentToolCallId,
});

export default async function (pi) {
  const { run, watch, inOrder } = relay("pi");
  /** The model's last message in this turn. */
  let last;

  const wake = async (text) => pi.sendMessage(message(text), { triggerTurn: true, deliverAs: "steer" });

  /** Gives the hook's reply. */
  async function hook({ type }, { cwd, sessionManager }, fields) {
    const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
    const reply = (await inOrder(() => run(type, { ...session, cwd, ...fields }))) ?? {};
    if (reply.watch) watch(reply.watch, wake);
    return reply;
  }

  for (const type of ["session_start", "session_compact", "session_shutdown"]) {
    pi.on(type, async (event, context) => void (await hook(event, context)));
  }

  pi.on("before_agent_start", async (event, context) => {
    last = undefined;
    const prompt = event.prompt ?? event.message?.content;
    const { text } = await hook(event, context, { prompt, automatic: event.messageType === "custom" });
    return text ? { message: message(text) } : undefined;
  });

  pi.on("tool_call", async (event, context) => {
    const { refusal } = await hook(event, context, toolFields(event));
    return refusal ? { block: true, reason: refusal } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const { text } = await hook(event, context, toolFields(event));
    const { content, structuredContent } = event;
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });

  pi.on("agent_end", ({ messages }) => {
    last = messages.findLast(({ role }) => role === "assistant");
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return;
    const said = last?.content.findLast(({ type }) => type === "text")?.text;
    const { text } = await hook(event, context, { last_assistant_message: said });
    if (text) return { entries: [...event.entries, { type: "custom_message", ...message(text) }], continue: true };
  });

  pi.on("agent_settled", async (event, context) => {
    if (event.aborted) await hook(event, context);
    else if (last?.stopReason === "error") await hook(event, context, { error: last.errorMessage || "an error" });
  });

  // Now, since a question about trust in the folder can come before any session.
  await inOrder(() => run("load", { argv: commandLine() }));
}
