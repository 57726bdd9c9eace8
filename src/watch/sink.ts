import type { Message, Offer } from "../hub/hub.ts";
import type { Wait } from "../runtime/output.ts";

export interface Handover extends Wait {
  /** Records markers for what is about to be written. Only for hosts that can show them. */
  offer(offers: Offer[]): Promise<void>;
}

/** Where a delivery loop puts mail. */
export interface Sink {
  /** Resolves when the sink may be given more. Mail is claimed only after it, so a rate limit holds no claim. */
  ready?(signal?: AbortSignal): Promise<void>;
  /**
   * Hands over one or more of the leading messages, and gives how many the far end took. 0 ends the loop: the far end
   * has gone, or the signal aborted.
   */
  put(messages: [Message, ...Message[]], handover: Handover): Promise<number>;
  /** Whether the far end has gone. Asked while no mail comes. */
  gone(): boolean;
}
