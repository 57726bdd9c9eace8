/** A host's side of `belay hub mcp`, which is started again whenever it has ended. */
import type { Actor, Child, World } from "./world.ts";

/** A process that has been killed takes no input, which its missing answer shows. */
export async function feed({ process: { stdin } }: Child, text: string, then: "end" | "flush"): Promise<void> {
  try {
    await Promise.all([stdin.write(text), stdin[then]()]);
  } catch {}
}

/** Gives a function that calls a tool, and gives its text if it succeeded. `onText` has that as soon as it is read. */
export function mcpClient(world: World, actor: Actor, onText?: (text: string, process: number) => void) {
  let answered: (reply?: { result?: { isError?: boolean; content?: [{ text: string }] }; error?: Error }) => void;
  let live: Child | undefined;
  let ended: Promise<void> | undefined;
  let token: string | undefined;
  let id = 0;
  const call = async (child: Child, method: string, params: object) => {
    const from = performance.now();
    const reply = await new Promise<Parameters<typeof answered>[0]>((resolve) => {
      answered = resolve;
      feed(child, `${JSON.stringify({ jsonrpc: "2.0", id: id++, method, params })}\n`, "flush");
    });
    const text = reply?.result?.content?.[0].text;
    if (!reply?.error && !reply?.result?.isError) return text;
    world.fail(child.index, from, reply.error?.message ?? text ?? "");
    return undefined;
  };
  const start = async () => {
    const child = world.start(actor, ["hub", "mcp"], (line, process) => {
      const reply = JSON.parse(line);
      if (reply.result?.content && !reply.result.isError) onText?.(reply.result.content[0].text, process);
      answered(reply);
    });
    live = child;
    token = world.tokens.get(actor.name);
    ended = world.finish(child).then(() => {
      live = undefined;
      answered();
    });
    const clientInfo = { name: "soak", version: "1" };
    await call(child, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  };
  return async (name: string, args: object): Promise<string | undefined> => {
    // A token is given in the environment, so a new one takes a new process.
    if (live && token !== world.tokens.get(actor.name)) await Promise.all([feed(live, "", "end"), ended]);
    if (!live) await start();
    return live && call(live, "tools/call", { name, arguments: args });
  };
}
