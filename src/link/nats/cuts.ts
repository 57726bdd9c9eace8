import type { NatsConnection } from "@nats-io/transport-node";

/** The client drops requests when it reconnects, and leaves them to time out. This fails them at once. */
export class Cuts {
  readonly #waiting = new Set<(error: Error) => void>();

  constructor(nats: NatsConnection, changed: (connected: boolean) => void) {
    void (async () => {
      for await (const { type } of nats.status()) {
        if (type !== "disconnect" && type !== "reconnect") continue;
        changed(type === "reconnect");
        for (const fail of this.#waiting) fail(new Error("the connection was lost"));
      }
    })();
  }

  readonly unlessCut = <Result>(request: Promise<Result>): Promise<Result> => {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    this.#waiting.add(reject);
    request.then(resolve, reject);
    return promise.finally(() => this.#waiting.delete(reject));
  };
}
