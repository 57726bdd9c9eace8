/** A marker ends each delivery. It is drawn after the message was stored, so no body can hold it. */

/** Starts every prompt that Belay itself gives, which is then no task and does not end a loop. */
export const ownPromptPrefix = "[belay]";

export const markerLead = "[belay receipt ";

export function markerText(marker: string): string {
  return `${markerLead}${marker}]`;
}

export function markersIn(text: string): string[] {
  return Array.from(text.matchAll(/\[belay receipt (\w{12})\]/g), (found) => found[1] as string);
}
