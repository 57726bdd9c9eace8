/**
 * The least that a hub can do: gather the sends that come together, sync them, then deliver and answer. It has no
 * tokens, checks, names or receipts, and one listener. It keeps mail in a bare SQLite table, or in a flat file.
 */
import { Database } from "bun:sqlite";
import { fdatasyncSync, openSync, writeSync } from "node:fs";

type Store = (texts: string[]) => void;

function table(): Store {
  const db = new Database("floor.db");
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (text TEXT)");
  const insert = db.prepare("INSERT INTO rows VALUES (?)");
  return db.transaction((texts: string[]) => {
    for (const text of texts) insert.run(text);
  });
}

/** Written over and over in place, so that a sync never has to record a new size. */
function file(): Store {
  const ringBytes = 1024 * 1024;
  const fd = openSync("floor.log", "w");
  for (let bytes = 0; bytes < 2 * ringBytes; ) bytes += writeSync(fd, Buffer.alloc(4096));
  let at = 0;
  return (texts) => {
    at = (at + writeSync(fd, texts.join("\n"), at)) % ringBytes;
    fdatasyncSync(fd);
  };
}

const store = process.argv[2] === "file" ? file() : table();
let waiting: { text: string; answer(response: Response): void }[] = [];
let listener: ReadableStreamDefaultController<string> | undefined;

function gather(before: number): void {
  if (waiting.length > before) return void setImmediate(gather, waiting.length);
  const group = waiting;
  waiting = [];
  store(group.map(({ text }) => text));
  for (const { text } of group) listener?.enqueue(`data: ${text}\n\n`);
  for (const { text, answer } of group) answer(new Response(text, { status: 201 }));
}

function start(controller: NonNullable<typeof listener>): void {
  listener = controller;
  listener.enqueue(":\n\n");
}

const { url } = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  idleTimeout: 0,
  routes: {
    "/v1/stream": () => new Response(new ReadableStream({ start })),
    "/v1/acks": () => Response.json({}),
    "/v1/messages": async (request) => {
      const text = await request.text();
      return new Promise<Response>((answer) => waiting.push({ text, answer }) === 1 && setImmediate(gather, 0));
    },
  },
});
console.log(JSON.stringify({ url }));
