import type { Agent } from "../../agents/record.ts";
import type { MonitorLimits } from "../../hosts/wake-profile.ts";
import type { Message } from "../../hub/hub.ts";
import { newMessageId } from "../../hub/ids.ts";
import type { Output } from "../../runtime/output.ts";
import { elapsedMs, pause, wallMs } from "../../time.ts";
import { fitLine, longestFit } from "../batch.ts";
import { belayCommand } from "../command.ts";
import { jsonMessage, markerText } from "../frame.ts";
import type { Channel, Handover } from "../loop.ts";
import { plan } from "../plan.ts";

/** Keeps two batches from merging into one that is too large, even when the host is slow to read. */
const gapMs = 600;

/** The share of the burst and rate that is used, since a busy host may count one batch as two. */
const burstShare = 0.6;
const rateShare = 0.8;

/** How often a watcher that holds mail looks at its agent's record. */
const heldLookMs = 500;

/** When the next batch may be written. */
export class Allowance {
  nextAt = 0;
  /** When the whole burst will be available again. */
  #restedAt = 0;

  constructor(private readonly limits: MonitorLimits) {}

  spend(now: number): void {
    const refillMs = this.limits.refillMs / rateShare;
    this.#restedAt = Math.max(this.#restedAt, now) + refillMs;
    this.nextAt = Math.max(now + gapMs, this.#restedAt - (this.limits.burst * burstShare - 1) * refillMs);
  }
}

/** Some tools count bytes where others count characters, and bytes are never fewer. */
const measure = Buffer.byteLength;

function jsonWithin(message: Message, receipt: string | undefined, max: number): string {
  const whole = jsonMessage(message).slice(0, -1);
  const end = receipt ? `,"receipt":"${receipt}"}` : "}";
  if (measure(whole + end) <= max) return whole + end;
  const more = `${belayCommand()} hub show ${message.id}`;
  return longestFit(message.body, max, measure, (body) => jsonMessage({ ...message, body, more }).slice(0, -1) + end);
}

interface MonitorOptions {
  output: Output;
  limits: MonitorLimits;
  json: boolean;
  /** Set when the session's hooks will look for markers. */
  receipts?: { session: string; admit(id: string): void };
  /** Set when its record can be read from here. */
  agent?: { current(): Agent | undefined; upkeep(putAt: number): Promise<void> };
}

/** Standard output under a host's monitor tool. */
export function monitorChannel({ output, limits, json, receipts, agent }: MonitorOptions): Channel {
  let putAt = 0;
  const allowance = new Allowance(limits);

  function line(message: Message, marker: string): string {
    const receipt = receipts && markerText(marker);
    if (json) return `${jsonWithin(message, receipt, limits.lineCharactersMax - 1)}\n`;
    const end = receipt ? ` ${receipt}\n` : "\n";
    return fitLine(message, limits.lineCharactersMax - end.length, measure) + end;
  }

  function batchOf(messages: Message[]) {
    const batch = [];
    let left = limits.batchCharactersMax;
    for (const message of messages) {
      const marker = newMessageId();
      const text = line(message, marker);
      left -= measure(text);
      if (left <= 0) break;
      receipts?.admit(message.id);
      batch.push({ id: message.id, marker, text });
    }
    return batch;
  }

  async function write(lines: string[], { signal }: Handover): Promise<number> {
    // Only a pipe can show which lines its reader took.
    if (output.kind !== "pipe") return (await output.write(lines.join(""), { signal })) ? lines.length : 0;
    let taken = 0;
    while (taken < lines.length && (await output.write(lines[taken] as string, { signal }))) taken++;
    return taken;
  }

  function isHeld(): boolean {
    const observed = agent?.current()?.observed;
    return observed !== undefined && plan(observed, { by: "monitor" }, wallMs()).do === "hold";
  }

  return {
    async ready(signal) {
      const waitMs = allowance.nextAt - elapsedMs();
      if (waitMs > 0) await pause(waitMs, signal);
      while (!signal?.aborted && isHeld()) await pause(heldLookMs, signal);
    },
    async put(messages, handover) {
      if (handover.signal?.aborted) return 0;
      const batch = batchOf(messages);
      const session = receipts?.session;
      if (session) await handover.offer(batch.map(({ id, marker }) => ({ id, marker, session, via: "monitor" })));
      const taken = await write(
        batch.map(({ text }) => text),
        handover,
      );
      allowance.spend(elapsedMs());
      putAt = wallMs();
      return taken;
    },
    gone: () => output.gone(),
    upkeep: agent && (() => agent.upkeep(putAt)),
  };
}
