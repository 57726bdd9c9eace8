/** A process that looks like a host, and fires its hooks with the input that the host documents. */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, quote } from "shlex";
import type { HostName, Mode } from "../../src/hosts/profile.ts";
import type { Json, Running } from "./running.ts";
import type { Team } from "./team.ts";

type Moment = "start" | "prompt" | "tool" | "toolEnd" | "asking" | "stop" | "end";

const claudeEvents = {
  start: "SessionStart",
  prompt: "UserPromptSubmit",
  tool: "PreToolUse",
  toolEnd: "PostToolUse",
  asking: "PermissionRequest",
  stop: "Stop",
  end: "SessionEnd",
};

const events: Record<HostName, Record<Moment, string>> = {
  claude: claudeEvents,
  codex: claudeEvents,
  grok: { ...claudeEvents, asking: "Notification" },
  gemini: {
    ...claudeEvents,
    prompt: "BeforeAgent",
    tool: "BeforeTool",
    toolEnd: "AfterTool",
    asking: "Notification",
    stop: "AfterAgent",
  },
  copilot: {
    start: "extension.open",
    prompt: "userPromptSubmitted",
    tool: "preToolUse",
    toolEnd: "postToolUse",
    asking: "notification",
    stop: "agentStop",
    end: "sessionEnd",
  },
  hermes: {
    start: "on_session_start",
    prompt: "pre_llm_call",
    tool: "pre_tool_call",
    toolEnd: "post_tool_call",
    asking: "pre_approval_request",
    stop: "on_session_end",
    end: "on_session_finalize",
  },
  opencode: {
    start: "load",
    prompt: "chat.message",
    tool: "tool.execute.before",
    toolEnd: "tool.execute.after",
    asking: "permission.asked",
    stop: "session.idle",
    end: "dispose",
  },
  qwen: claudeEvents,
  pi: {
    start: "session_start",
    prompt: "before_agent_start",
    tool: "tool_call",
    toolEnd: "tool_result",
    // It never asks.
    asking: "tool_call",
    stop: "agent_before_settle",
    end: "session_shutdown",
  },
};

const variables: Partial<Record<HostName, string>> = {
  claude: "CLAUDE_CODE_SESSION_ID",
  codex: "CODEX_THREAD_ID",
  opencode: "OPENCODE_SESSION_ID",
};

/** Runs each line of its input. As `codex queue`, it writes down the thread and the message. */
const script = `#!/bin/bash
if [ "$1" = queue ]; then printf '%s\\0%s\\0' "$3" "$5" >> "$HOME/queue"; exit; fi
while IFS= read -r line; do eval "$line"; done
`;

/** Marks a project as set up, without touching any host's settings. */
export function setUp(
  team: Team,
  hosts: HostName[],
  mode: Mode = "turn",
  { unattended = false, folder = team.project } = {},
) {
  const file = `${team.state}/projects.json`;
  const projects = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  mkdirSync(folder, { recursive: true });
  projects[folder] = { ...projects[folder], ...Object.fromEntries(hosts.map((host) => [host, { mode, unattended }])) };
  team.write(file, JSON.stringify(projects));
}

export interface StandInOptions {
  id?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  /** Another conversation in the process of this one. */
  within?: StandIn;
}

let files = 0;

export class StandIn {
  readonly id: string;
  readonly cwd: string;
  readonly transcript: string;
  readonly process: Running;
  /** Whether what hooks print gets into the transcript. */
  records = true;

  constructor(
    readonly team: Team,
    readonly host: HostName,
    { id = crypto.randomUUID(), args = [], env, cwd = team.project, within }: StandInOptions = {},
  ) {
    this.id = id;
    this.cwd = cwd;
    this.transcript =
      host === "grok"
        ? `${team.home}/.grok/sessions/${encodeURIComponent(cwd)}/${id}/chat_history.jsonl`
        : host === "copilot"
          ? `${team.home}/.copilot/session-state/${id}/events.jsonl`
          : `${team.home}/transcripts/${id}.jsonl`;
    if (!existsSync(this.transcript)) team.write(this.transcript, "");
    this.process =
      within?.process ?? team.spawn(["bash", StandIn.program(team, host), ...args], { env, cwd, input: null });
  }

  static program(team: Team, host: HostName): string {
    return existsSync(`${team.bin}/${host}`) ? `${team.bin}/${host}` : team.write(`${team.bin}/${host}`, script, 0o755);
  }

  /** Runs a shell command as the host's child, and waits for the end of its output as a host does. */
  async run(command: string, input = "") {
    const base = `${this.team.root}/call-${++files}`;
    this.team.write(`${base}.in`, input);
    const variable = variables[this.host];
    const env = variable ? `${variable}=${this.id}` : "";
    const file = quote(this.team.write(`${base}.sh`, command));
    const done = this.process.lines.length + 1;
    this.process.child.stdin?.write(
      `${env} sh -c "$(cat ${file})" <${base}.in 2>${base}.err | cat >${base}.out; echo \${PIPESTATUS[0]}\n`,
    );
    const code = Number((await this.process.waitForLines(done))[done - 1]);
    return { code, stdout: readFileSync(`${base}.out`, "utf8"), stderr: readFileSync(`${base}.err`, "utf8") };
  }

  /** A hook's input, from fields named as Claude names them. */
  input(event: string, { prompt, tool_name, tool_input, ...fields }: Json = {}): Json {
    const { id, cwd, host, transcript } = this;
    if (host === "grok") {
      const hookEventName = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
      const own = { hookEventName, sessionId: id, transcriptPath: transcript.replace("chat_history", "updates") };
      return { ...own, cwd, prompt, toolName: tool_name, toolInput: tool_input, ...fields };
    }
    if (host === "copilot") return { sessionId: id, cwd, prompt, toolName: tool_name, toolArgs: tool_input, ...fields };
    const common = { hook_event_name: event, session_id: id, cwd, tool_name, tool_input };
    if (host === "hermes") return { ...common, extra: { user_message: prompt, platform: "cli", ...fields } };
    return { ...common, transcript_path: host === "opencode" ? undefined : transcript, prompt, ...fields };
  }

  /** Fires a hook, which must succeed quietly. Gives what it printed, if anything. */
  async hook(event: string, fields?: Json, as: HostName = this.host): Promise<Json> {
    const env = this.host === "grok" ? `GROK_SESSION_ID=${this.id} ` : "";
    const command = env + join([...this.team.command, "hook", as, event]);
    const { code, stdout, stderr } = await this.run(command, JSON.stringify(this.input(event, fields)));
    if (code !== 0 || stderr !== "") throw new Error(`hook ${as} ${event} gave ${code}: ${stderr}`);
    return stdout === "" ? undefined : JSON.parse(stdout);
  }

  /** Gives the text that the hook has for the model. */
  async fire(moment: Moment, fields?: Json): Promise<string> {
    const reply = await this.hook(events[this.host][moment], fields);
    const text =
      (reply?.hookSpecificOutput ?? reply)?.additionalContext ?? reply?.reason ?? reply?.context ?? reply?.text ?? "";
    if (text && this.records) this.note(text);
    return text;
  }

  prompt(prompt = "go on", fields?: Json): Promise<string> {
    return this.fire("prompt", { prompt, ...fields });
  }

  toolEnd(command = "make test", fields?: Json): Promise<string> {
    return this.fire("toolEnd", { tool_name: "Bash", tool_input: { command }, ...fields });
  }

  /** Starts, and has one turn. */
  async warm(): Promise<this> {
    await this.fire("start");
    await this.prompt();
    await this.fire("stop");
    return this;
  }

  note(content: string, type = "user"): void {
    appendFileSync(this.transcript, `${JSON.stringify({ type, content })}\n`);
  }

  /** The name that its commands act under. */
  async name(): Promise<string> {
    const { stdout, stderr } = await this.run("belay hub join --json");
    return stdout ? JSON.parse(stdout).name : stderr;
  }

  async kill(): Promise<void> {
    this.process.kill("SIGKILL");
    await new Promise((resolve) => this.process.child.once("exit", resolve));
  }
}

/** The bodies in a text that Belay has handed over. */
export function bodies(text: string): string[] {
  return Array.from(
    text.matchAll(/^\[\w{12}\] from [^:]+: (.*?)( \[belay receipt \w+\])?$/gm),
    (found) => found[1] as string,
  );
}

export async function receipt(team: Team, id: string): Promise<string> {
  return (await team.scene(["hub", "show", id]))[0].receipts[0].state;
}
