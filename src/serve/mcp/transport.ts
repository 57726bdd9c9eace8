import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import { Output, refuseNowhere } from "../../runtime/output.ts";
import { jsonLine } from "../../text/escape.ts";

/** The SDK's transport, but writing through an output that can tell whether the host read a response. */
export class TrackedTransport extends StdioServerTransport {
  readonly #output = new Output();
  readonly #awaited = new Map<RequestId, (taken: boolean) => void>();
  #writes: Promise<unknown> = Promise.resolve();
  readonly #stopped = new AbortController();

  constructor() {
    super();
    refuseNowhere(this.#output.kind);
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const { signal } = this.#stopped;
    const write = this.#writes.then(() => this.#output.write(`${jsonLine(message)}\n`, { signal }));
    const taken = write.catch(() => false);
    this.#writes = taken;
    if ("result" in message) this.#awaited.get(message.id)?.(await taken);
    else if ("error" in message && message.id !== undefined) this.#awaited.get(message.id)?.(false);
    await write;
  }

  /** Whether the host read the result of this request. False too if it cancels the request, and so ignores the result. */
  async taken(id: RequestId, cancelled: AbortSignal): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.#awaited.set(id, resolve);
    if (cancelled.aborted) resolve(false);
    cancelled.addEventListener("abort", () => resolve(false));
    return promise.finally(() => this.#awaited.delete(id));
  }

  gone(): boolean {
    return this.#output.gone();
  }

  /** Stops waiting for a host that does not read. */
  giveUp(): void {
    this.#stopped.abort();
  }

  /** Resolves once all that was sent so far has been read, or given up on. */
  async flushed(): Promise<void> {
    await this.#writes;
  }
}
