/**
 * Limits the connections that have shown no token. Refusing new ones would let strangers keep the holders of tokens out,
 * so all are accepted, and the excess is closed afterwards.
 */
import { acceptedOn, type Connection, descriptorsMax, hangUp } from "../runtime/connections.ts";
import { every } from "../time.ts";
import type { Gate } from "./gate.ts";
import { strangersMax } from "./limits.ts";

const lookMs = 500;

export class Strangers {
  /** The far ends of the TCP connections that have shown a token. */
  #known = new Set<string>();
  /** The look at which each of the others was first seen. */
  #firstSeen = new Map<string | number, number>();
  #looks = 0;

  constructor(private readonly gate: Gate) {}

  showedToken(peer: string | undefined): void {
    if (peer !== undefined) this.#known.add(peer);
  }

  /** `listener` is a TCP port, or a Unix socket's path. Gives a way to stop. */
  watch(listener: number | string): () => void {
    // Most descriptors are left for those who have tokens, and for the store.
    const max = Math.min(strangersMax, Math.floor(descriptorsMax() / 4));
    return every(lookMs, () => this.#look(listener, max));
  }

  #look(listener: number | string, max: number): void {
    const all = acceptedOn(listener);
    const look = ++this.#looks;
    const key = ({ peer, fd }: Connection) => peer ?? fd;
    const seen = (connection: Connection) => this.#firstSeen.get(key(connection)) ?? look;
    this.#known = new Set(all.flatMap(({ peer }) => (peer && this.#known.has(peer) ? peer : [])));
    const unknown = all.filter(({ peer }) => !(peer && this.#known.has(peer))).sort((a, b) => seen(a) - seen(b));
    // On a socket nothing says which connection a request came by. So there the limit is on top of all that tokens have
    // open, and it is the newest that go, once they have had time for a request. Streams that were there first stay.
    const onSocket = typeof listener === "string";
    const excess = onSocket
      ? unknown.slice(max + this.gate.connections).filter((connection) => seen(connection) < look)
      : unknown.slice(0, Math.max(unknown.length - max, 0));
    this.#firstSeen = new Map(unknown.map((connection) => [key(connection), seen(connection)]));
    for (const connection of excess) {
      hangUp(connection);
      this.#firstSeen.delete(key(connection));
    }
  }
}
