/** A task's text or result. With the results that it waited for, it still fits in one message. */
export const taskBytesMax = 512 * 1024;

/** Tasks that one may wait for, whose results all go into the message that hands it over. */
export const afterMax = 50;

/** How much of each of those results goes there. The rest is in `task show`. */
export const handedResultCharactersMax = 2_000;

/** Ten years: far enough for any work, and a date that every machine can show. */
export const dueMsMax = 3_650 * 24 * 3_600_000;

/** How long an agent has to take a room's task before the next is asked. */
export const offerMs = 60_000;

/** How long a `take` waits for a linked team's stream to decide. Well within the time limit of an HTTP request. */
export const takeMsMax = 5_000;
