/** Keeps a batch of mail, and a request to the server, small enough to hold in memory. */
export const bodyBytesMax = 1024 * 1024;

/** A key is a label for a retry, not a payload. */
export const keyCharactersMax = 256;

/** A batch ends at the message that passes this, so that a reader holds little however long the backlog. */
export const batchBytesMax = 256 * 1024;

/** A reader that has taken nothing for this long has stalled, and others may have the mail that it claimed. */
export const claimMs = 10_000;

/** How long after its last command a name with no live agent still counts as online. */
export const presenceMs = 10 * 60_000;

/** A live state becomes `unknown` when its name is not listening and has not been heard from for this long. */
export const leaseMs = 60_000;

/** How often a live state is reported again. Two in a row can be late before the lease ends. */
export const repeatReportMs = 20_000;

/** A host that loses a message this many times will not take it; it stays `delivered`, for `hub requeue`. */
export const offersMax = 3;

/** Agent-to-agent steps allowed with no work and no person in between, unless `hub.max_hops` says otherwise. */
export const defaultHopsMax = 20;

/** A message sent this long after the sender last got one is not an answer to it. */
export const hopMs = 10 * 60_000;

/** From this size, a request's body is parsed in a thread. A smaller one takes milliseconds, whatever it holds. */
export const largeBodyBytes = 128 * 1024;

/** From this size, a list of ids or rooms is worked through in a thread. */
export const longListBytes = 8 * 1024;

/** Ids, markers, offers or rooms in one request. */
export const listItemsMax = 10_000;

/** Markers, keys, reasons and the like are labels, not payloads. */
export const labelCharactersMax = 4096;

/** Of an agent's final text: enough for an answer or a summary, and little of the asker's context. */
export const finalCharactersMax = 2000;
