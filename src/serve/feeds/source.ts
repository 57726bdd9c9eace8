import { jsonLine } from "../../text/escape.ts";

/** What a long answer is made from. */
export interface Source {
  /** Server-sent events, which go on until something ends them, or else one JSON document. */
  events: boolean;
  /** The next text, or undefined at the end. Asked only once the connection has room, and never twice at once. */
  next(): Promise<string | undefined>;
  close(): Promise<void>;
}

/** Safe to show on a terminal, as curl does. */
export function serverEvent(name: string, data: unknown, id?: string): string {
  return `event: ${name}\n${id && /^\w+$/.test(id) ? `id: ${id}\n` : ""}data: ${jsonLine(data)}\n\n`;
}
