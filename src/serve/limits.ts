import { bodyBytesMax } from "../hub/limits.ts";

/** "belay" on a telephone keypad, and below the range that systems give to outgoing connections. */
export const defaultPort = 23529;

/** JSON can spell one byte of a body in six, and the other fields need a little room. */
export const requestBytesMax = 6 * bodyBytesMax + 4096;

/** The bodies that one name may have under way at once, all of which are held in memory. */
export const uploadBytesMax = 64 * 1024 * 1024;

/** Requests a second for each name. More than a script can make, so that only a runaway program meets it. */
export const defaultRateMax = 20_000;

/** Requests and streams that each name may have open at once. */
export const defaultConnectionsMax = 2_000;

/** All names together may have this many times as much as one, so that no single name can shut the others out. */
export const namesAtLimitMax = 5;

/** Connections that have shown no token, on each address. Far more than are ever between connecting and asking. */
export const strangersMax = 1_000;

/** What one take gives a remote reader. */
export const takeMessagesMax = 1_000;

/** A page of history ends at the message that passes either of these. */
export const pageMessagesMax = 1_000;
export const pageCharactersMax = 4 * 1024 * 1024;

/** A quiet stream gets a comment this often, which keeps proxies from closing it and shows that the server lives. */
export const heartbeatMs = 10_000;

/** A connection, or a reader's client, that has been silent for this long is taken to be gone. */
export const silenceMsMax = 35_000;
