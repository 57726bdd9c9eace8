// Written by `belay setup`, which will overwrite changes. It does what Copilot's hooks cannot: it reports a session
// before its first prompt and a turn that was cut short, and starts a turn for mail.
import { joinSession } from "@github/copilot-sdk/extension";
import { relay } from "../relay.plugin.js";

const session = await joinSession();
const { run, watch, inOrder } = relay("copilot", process.cwd());
let failure;

async function wake(text) {
  // With a source it does not count as the user's word, but neither is it shown.
  await session.send({ prompt: text, source: "agent-belay" });
  await session.log(text);
}

const hook = (event, fields) =>
  inOrder(async () => {
    const reply = await run(`extension.${event}`, { sessionId: session.sessionId, cwd: process.cwd(), ...fields });
    if (reply.watch) watch(reply.watch, wake);
  });

// Flags can turn the checks off too, so at the start only their being off is news.
const { mode } = await session.rpc.permissions.getMode().catch(() => ({}));
hook("open", { unchecked: mode === "allow-all" || undefined });

session.on(({ type, data, agentId }) => {
  if (agentId) return;
  if (type === "session.permissions_changed" && [data.mode, data.previousMode].includes("allow-all"))
    hook("open", { unchecked: data.mode === "allow-all" });
  // Its watcher may have ended, as when the user left this conversation and has come back.
  if (type === "user.message") hook("open");
  if (type === "session.error")
    failure = { error: data.errorType === "quota" ? "rate_limit" : data.errorType, error_details: data.message };
  if (type === "session.idle" && (data.aborted || failure)) hook("halt", failure);
  if (type === "session.idle" || type === "assistant.message") failure = undefined;
});
