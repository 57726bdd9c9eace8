import type { Session } from "../../sessions/session.ts";

/** A host's own way to start a turn. */
export interface Waker {
  /** Resolves once the host has accepted `text`, and throws if it has not. */
  wake(session: Session, text: string, signal?: AbortSignal): Promise<void>;
  /** Whether the host's own records show that the turn is over, though no hook said so. */
  atRest?(session: Session): boolean;
  /** Whether the far end has gone. */
  gone?(): boolean;
  /** How long a turn usually takes to start. Later mail waits that long, to join the turn rather than queue behind it. */
  startMs: number;
}
