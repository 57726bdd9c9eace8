import type { HostSession, MonitorLimits, Waker } from "./wake-profile.ts";

/**
 * What an event means, whatever its host calls it. `turn-end` can be put off by giving the agent more to read; `halt`
 * and `limit` end a turn for good. `leave`: the conversation is no longer the one on screen. `compacted`: a
 * summary has replaced it.
 */
export type Step =
  | "start"
  | "prompt"
  | "tool"
  | "tool-end"
  | "asking"
  | "answered"
  | "turn-end"
  | "halt"
  | "limit"
  | "leave"
  | "compacted"
  | "end";

/** What tells a tool call from the others that are under way, as far as its host says. */
export interface ToolCall {
  id?: string;
  tool?: string;
  /** The start of its command, or of its arguments. */
  input?: string;
  subagent?: string;
  /** Only for a request or a question: all of `input`, if that is more, and whether it asks for an answer and not for leave. */
  detail?: string;
  question?: boolean;
}

/** What a hook's input says, whatever its host calls the fields. */
export interface HookInput {
  /** Undefined for an event that says nothing new. */
  step: Step | undefined;
  session?: string;
  cwd?: string;
  transcript?: string;
  prompt?: string;
  /** The host wrote the prompt itself, as it does for a monitor's event. */
  automatic?: boolean;
  /** Other text that has entered the conversation. */
  shown?: string;
  call?: ToolCall;
  /** The tool's arguments, by the host's own names. */
  given?: unknown;
  /** What a shell or monitor tool runs. */
  command?: string;
  subagent?: boolean;
  /** Permission checks are off. Undefined if the input does not say. */
  unchecked?: boolean;
  /** A notice about an approval, which another hook may have reported already. */
  reminder?: boolean;
  /** At a turn's end: what the agent said last, or the end of that. */
  said?: string;
  /** What became of a request: at `answered`, or at a `tool` that its host reports only once it is allowed. */
  answer?: "allowed" | "refused";
  /** The error, or the limit, that the turn ended in. */
  cause?: string;
  /** The conversation has lost what it was told before. */
  forgot?: boolean;
  /** This once, the host drops what the hook prints. */
  unread?: boolean;
}

export interface Reply {
  /** For the model to read. */
  text?: string;
  /** The session whose watcher the host's plugin must start. */
  watch?: string;
}

/** How a host's hooks work. */
export interface HookProfile {
  /** The events to install, by the host's own names. */
  events: Record<string, Step>;
  /** Keeps what an input says of the process that sent it, before Belay looks at that process. */
  introduce?(json: unknown): void;
  read(step: Step, json: unknown): HookInput;
  /** For a host with no event for it: whether this transcript shows a compaction since then. */
  compactedSince?(transcript: string, atMs: number): Promise<boolean>;
  /** A session's own folder, where a process that runs many gives its hooks another. */
  sessionFolder?(id: string): Promise<string | undefined>;
  /** Tool calls between turns are a background job's, which has the session's id and reports no end. */
  backgroundCalls?: boolean;
  /** The steps whose output reaches the model. */
  carries: readonly Step[];
  /** What a start prints joins the system prompt, for good and with no record, which is no place for mail. */
  startIsInstructions?: boolean;
  /** The JSON to print. */
  reply(event: string, step: Step, reply: Reply): unknown;
  /** The tools that change files, and the JSON that stops a tool's call and gives the model the reason. */
  editTools: readonly string[];
  refuse(event: string, reason: string): unknown;
  /** Where no setting can approve just Belay's own commands: the event before a request, and the JSON that spares it. */
  approval?: { event: string; reply(input: HookInput, args: readonly string[]): Promise<unknown> };
  /** The command line of a process that runs its plugin or a hook for it, if that is not the host's own. */
  relay?: RegExp;
  /** How often the end of one turn can be put off. The host ignores a further try, and its mail with it. */
  prolongMax?: number;
  /** The other program whose input this is, where some run this host's hooks too. A host is given by its name. */
  borrower?(json: unknown): string | undefined;
  /** A session starts only with its first prompt, so what the start hands over is read at once. */
  startsAtPrompt?: boolean;
  /** Sessions share a daemon unless told not to. */
  daemonByDefault?: boolean;
  /** One process can have turns open in several sessions. */
  concurrent?: boolean;
  /** The host waits for its last hook, so the last turn's events can be delivered before it exits. */
  awaitsEnd?: boolean;
  /** Whether a marker that arrived would have shown by now. If not, its absence proves nothing. */
  showsMarkers(session: HostSession): boolean;
  /** The longest that an idle host leaves a message in its queue. */
  queueMs: number;
  /** It can write a turn to its transcript after that turn's last hook. */
  writesLate?: boolean;
  /** The host's own way to start a turn. */
  wake?: {
    /** Whether this hook's environment has what it takes. */
    possible(): boolean;
    /** The plugin starts the watcher and reads its output. */
    byPlugin?: boolean;
    /** A wake reads better than a turn's end that is put off, so mail at that moment is left to the watcher. */
    preferred?: boolean;
    /**
     * Set where a session with no permission checks takes a wake only from its own descendant. Gives the output that
     * makes the host stop waiting for a hook, which then stays as the watcher's parent.
     */
    background?(): unknown;
    load(): Promise<Waker>;
  };
  monitor?: MonitorLimits;
}
