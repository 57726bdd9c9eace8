/**
 * As little HTTP as the benchmark needs, straight on sockets as the NATS client is. With `fetch`, the client would cost
 * more than the server that is being measured, and could keep only 256 streams open.
 */
import { connect, type Socket } from "node:net";

export class HttpClient {
  readonly #idle: Socket[] = [];

  constructor(private readonly port: number) {}

  #request(
    line: string,
    token: string,
    body = "",
    socket = connect({ port: this.port, host: "127.0.0.1", noDelay: true }),
  ) {
    const headers = `Host: hub\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${Buffer.byteLength(body)}`;
    socket.write(`${line} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
    return socket;
  }

  /** For answers in ASCII. Each request in flight has a connection of its own, which is used again. */
  post(path: string, token: string, body: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const socket = this.#request(`POST ${path}`, token, JSON.stringify(body), this.#idle.pop());
      let text = "";
      const read = (bytes: Buffer) => {
        text += bytes.toString();
        const start = text.indexOf("\r\n\r\n") + 4;
        if (start < 4 || text.length < start + Number(/content-length: (\d+)/i.exec(text)?.[1])) return;
        this.#idle.push(socket.off("data", read));
        if (text.startsWith("HTTP/1.1 20")) resolve(JSON.parse(text.slice(start)));
        else reject(new Error(text));
      };
      socket.on("data", read);
    });
  }

  /** Resolves once the stream is open. An event is small enough to come in one chunk, whose framing is skipped. */
  events(path: string, token: string, heard: (data: string) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      let rest = "";
      this.#request(`GET ${path}`, token).on("data", (bytes) => {
        const lines = (rest + bytes.toString()).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) {
          if (line.startsWith("data: ")) heard(line.slice("data: ".length));
          else if (line.startsWith("HTTP/1.1 200")) resolve();
          else if (line.startsWith("HTTP/")) reject(new Error(line));
        }
      });
    });
  }

  close(): void {
    for (const socket of this.#idle) socket.destroy();
  }
}
