/** How mail reaches a host between its hooks. */
import type { OutputKind } from "../runtime/kernel-contract.ts";

/** What a profile is told of a session. */
export interface HostSession {
  /** The host's own id for the conversation, safe to pass as one word. */
  id: string;
  /** The stored identity of the process that runs it. */
  owner: string | null;
  cwd: string;
  transcript: string | null;
  /** Its project was set up with `--unattended`. */
  unattended: boolean;
}

/** A host's own way to start a turn. */
export interface Waker {
  /** Resolves once the host has accepted `text`, and throws if it has not. */
  wake(session: HostSession, text: string, signal?: AbortSignal): Promise<void>;
  /** What the host's own records say, and when they began to, if that is known. It runs outside the host's environment. */
  status?(session: HostSession): { state: "idle" | "working" | "waiting"; modifiedAt?: number } | undefined;
  /** Whether the host is keeping its queue back until a person acts, so that nothing in it is lost. */
  holdsQueue?(session: HostSession): boolean;
  /** Set where a host can leave a conversation with no hook. True only if the pane surely shows this session's. */
  isOnScreen?(session: HostSession, pane: { lines: string[]; title: string }): boolean;
  /** No hook reports the start of the turn, so the watcher does. */
  firesNoHook?: boolean;
  /** Whether the far end has gone. */
  gone?(): boolean;
  /** How long a turn may take to start. Later mail waits for that, to join the turn rather than queue behind it. */
  startMs: number;
}

/** What a monitor tool lets through. Past any of these it cuts or drops without telling the writer. */
export interface MonitorLimits {
  lineCharactersMax: number;
  /** Lines written within 200 ms are one event, of at most this size. */
  batchCharactersMax: number;
  /** So many events may come at once, and then one each `refillMs`. */
  burst: number;
  refillMs: number;
  /** The output that shows a launch by another tool. */
  wrongOutput?: { kind: OutputKind; hint: string };
}
