// Written by `belay setup`, which will overwrite changes. It only relays OpenCode's events to `belay hook`.
import { relay } from "../relay.plugin.js";

const markers = /\[belay receipt \w+\]/g;

/** What a call is about, without the contents of any file. */
function toolFields(name, id, args) {
  const { command, workdir, filePath, filepath, patchText, url, questions, patterns } = args ?? {};
  const patch = String(patchText)
    .match(/^\*{3} .*/gm)
    ?.join("\n");
  const tool_input = { command, workdir, file_path: filePath ?? filepath, patch, url, questions, patterns };
  return { tool_name: name, tool_use_id: id, tool_input };
}

export const Belay = async ({ client, directory }) => {
  /** By id: the top session, for a subagent's as well as its own. */
  const roots = new Map();
  /** By the id of a top session. */
  const sessions = new Map();
  /** The top session on screen, or null at the home screen. Undefined where nothing says, as under `opencode serve`. */
  let onScreen;
  /** The top session that Belay takes to be on screen. */
  let current;
  const screen = new BroadcastChannel("belay-screen");
  const { run, watch, inOrder } = relay("opencode", directory);

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { shown: new Set() });
    return sessions.get(id);
  }

  async function rootOf(id) {
    if (!roots.has(id)) {
      const { data } = await client.session.get({ path: { id } });
      roots.set(id, data.parentID ? await rootOf(data.parentID) : id);
    }
    return roots.get(id);
  }

  async function lastPrompt(id) {
    const { data } = await client.session.messages({ path: { id } });
    return data.findLast(({ info }) => info.role === "user")?.info ?? {};
  }

  async function prompt(id, text) {
    // Left out, these fall back to the defaults, and mail would switch a planning session to building.
    const { agent, model } = session(id).agent ? session(id) : await lastPrompt(id);
    if (onScreen !== undefined && onScreen !== id) return;
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: "text", text }] } });
  }

  async function call(event, id, fields, onDecision) {
    const root = id && (await rootOf(id));
    const shown = root && session(root).shown;
    const input = { session_id: root, agent_id: root === id ? undefined : id, cwd: directory, ...fields };
    if (shown) input.shown = [...shown].join(" ");
    shown?.clear();
    const reply = await run(event, input, onDecision);
    if (event === "chat.message" && root === id) current = id;
    // The session of a command line's `--session`.
    if (event === "load") current = reply.watch;
    if (reply.watch) watch(reply.watch, (text) => prompt(reply.watch, text));
    return reply.text ?? reply.refusal;
  }

  /** Gives the text for the model, if there is any. */
  const hook = (...given) => inOrder(() => call(...given));

  async function tellScreen() {
    const [left, entered] = [current, onScreen];
    if (entered === undefined || entered === left) return;
    current = entered;
    if (left) await call("screen.leave", left);
    if (entered) await call("screen.enter", entered);
  }

  let changes = 0;
  screen.onmessage = async ({ data }) => {
    if (data === "ask") return;
    const change = ++changes;
    // Nothing is prompted while a subagent's top session is looked up.
    onScreen = null;
    const root = data.id && (await rootOf(data.id).catch(() => null));
    if (change !== changes) return;
    onScreen = root;
    inOrder(tellScreen);
  };

  async function onStatus(id, { type, message }) {
    const own = sessions.get(id);
    if (!own) return;
    if (type === "retry" && /rate.?limit|too many requests|quota/i.test(message)) {
      await hook("session.error", id, { error: "rate_limit", error_details: message });
    }
    if (type === "busy") own.busy = true;
    // OpenCode can report one pause twice.
    if (type !== "idle" || !own.busy) return;
    const { error } = own;
    Object.assign(own, { busy: false, error: undefined });
    const failure =
      error?.name === "MessageAbortedError" ? {} : { error: error?.name, error_details: error?.data?.message };
    const text = await hook(error ? "session.error" : "session.idle", id, failure);
    if (text) await prompt(id, text);
  }

  /** By the id of a request that is open: the call that it is about. */
  const requests = new Map();

  /** Whoever answers first wins: OpenCode refuses the other. */
  async function decide({ id, sessionID }, { response, reason }) {
    // Only this route takes a reason, and the client has no method for it.
    const told =
      reason &&
      (await client._client?.post({
        url: `/permission/${id}/reply`,
        body: { reply: response, message: reason },
        headers: { "Content-Type": "application/json" },
      }));
    if (told?.data) return;
    await client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response },
    });
  }

  function onAsked(request) {
    const { id, sessionID, permission = "question", metadata, patterns, questions, tool } = request;
    requests.set(id, toolFields(permission, tool?.callID ?? id, { patterns, questions, ...metadata }));
    return hook("permission.asked", sessionID, requests.get(id), (decision) => decide(request, decision));
  }

  function onAnswered({ requestID, sessionID, reply }) {
    const fields = { ...requests.get(requestID), reply };
    requests.delete(requestID);
    return hook("permission.replied", sessionID, fields);
  }

  async function onEvent({ type, properties }) {
    const { sessionID, part } = properties;
    if (type === "message.part.updated") {
      const text = part.type === "tool" ? part.state.output : part.text;
      for (const marker of text?.match(markers) ?? []) sessions.get(part.sessionID)?.shown.add(marker);
    }
    if (type === "session.error" && sessions.has(sessionID))
      session(sessionID).error = { name: "unknown", ...properties.error };
    if (type === "session.compacted") await hook(type, sessionID);
    if (type === "session.status") await onStatus(sessionID, properties.status);
    if (/^(permission|question)\.asked$/.test(type)) await onAsked(properties);
    if (/^(permission|question)\.re(plied|jected)$/.test(type)) await onAnswered(properties);
  }

  hook("load");
  screen.postMessage("ask");

  return {
    event: ({ event }) => onEvent(event).catch(() => {}),

    async "chat.message"({ sessionID }, { message, parts }) {
      const left = sessions.has(sessionID) && onScreen !== sessionID;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = await hook("chat.message", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (sessions.has(sessionID)) Object.assign(session(sessionID), { agent: message.agent, model: message.model });
      // A job in the background can prompt a conversation that was left.
      if (left) inOrder(tellScreen);
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id ?? "prt_"}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ sessionID, tool, callID }, { args }) {
      const refusal = await hook("tool.execute.before", sessionID, toolFields(tool, callID, args));
      // OpenCode gives the model the message as the tool's result, and the turn goes on.
      if (refusal) throw new Error(refusal);
    },

    async "tool.execute.after"({ sessionID, tool, callID, args }, result) {
      const text = await hook("tool.execute.after", sessionID, toolFields(tool, callID, args));
      if (!text) return;
      // An MCP tool's result is a list of parts.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output = `${result.output}\n\n${text}`;
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },

    // The one hook that OpenCode waits for on its way out, so the last turn's events are still delivered.
    async dispose() {
      screen.close();
      await inOrder(() => {});
      for (const id of sessions.keys()) await hook("dispose", id);
    },
  };
};
