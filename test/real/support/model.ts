import type { Json } from "../../support/running.ts";
import { anthropic } from "./protocols/anthropic.ts";
import { chat } from "./protocols/chat.ts";
import { gemini } from "./protocols/gemini.ts";
import { type Answer, usageOf } from "./protocols/protocol.ts";
import { responses } from "./protocols/responses.ts";

export interface ModelRequest {
  body: Json;
  /** Every string in the request: instructions, history and all. */
  text: string;
  /** Every string since the model last spoke. */
  latest: string;
  tools: string[];
}

/** `shell` calls whichever shell tool the host offers, with `more` among its input. */
export type Part = Answer | { shell: string; more?: Json };

/** `hang` never answers. `fail` is an HTTP status. */
export type Reply = Part | Part[] | { hang: true } | { fail: number; message?: string };

/** A function can look at the request, and hold the turn open by taking its time. */
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

const shellInputs: Record<string, (command: string) => Json> = {
  Bash: (command) => ({ command, description: "Run a command" }),
  bash: (command) => ({ command, description: "Run a command" }),
  exec_command: (cmd) => ({ cmd, yield_time_ms: 30_000 }),
  run_shell_command: (command) => ({ command }),
  run_terminal_command: (command) => ({ command, description: "Run a command" }),
};

function strings(value: Json): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(strings) : [];
}

/** A scripted model on loopback, for the Anthropic, OpenAI (Responses and Chat Completions) and Gemini protocols. */
export class ModelMock {
  /** The conversation's requests. Side jobs, such as making a title, are answered but neither scripted nor kept. */
  readonly requests: ModelRequest[] = [];
  /** The sum of what the answers to those requests have reported. */
  readonly tokens = { input: 0, output: 0, cached: 0 };
  /** The answer when no step is waiting. */
  otherwise: Step = () => ({ text: `mock reply ${this.requests.length}` });
  /** Added to the input tokens of the next answer, to make the host think that its context is filling up. */
  padding = 0;
  readonly #steps: { match: string | RegExp; step: Step }[] = [];
  #count = 0;
  readonly #server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: (http) => this.#serve(http) });
  readonly url = `http://127.0.0.1:${this.#server.port}`;

  /** Answers the next requests with these, one each. */
  next(...steps: Step[]): void {
    for (const step of steps) this.when("", step);
  }

  /** Answers, once, the first request whose `latest` has `match`. */
  when(match: string | RegExp, step: Step): void {
    this.#steps.push({ match, step });
  }

  async #serve(http: Request): Promise<Response> {
    const path = new URL(http.url).pathname;
    const protocol = [anthropic, responses, chat, gemini].find((candidate) => candidate.path.test(path));
    if (!protocol || http.method !== "POST")
      return Response.json({ error: { message: "not mocked" } }, { status: 404 });
    const body: Json = await http.json();
    const id = ++this.#count;
    const turns = protocol.turns(body);
    const latest = strings(turns.slice(turns.findLastIndex(protocol.fromModel) + 1)).join("\n");
    const request = { body, text: strings(body).join("\n"), latest, tools: protocol.tools(body) };
    const shellTool = request.tools.find((tool) => tool in shellInputs);
    if (!shellTool) return protocol.respond([{ text: "Mock title" }], id, usageOf(id), body, path);

    this.requests.push(request);
    const index = this.#steps.findIndex(({ match }) => has(latest, match));
    const step = (index < 0 ? undefined : this.#steps.splice(index, 1)[0]?.step) ?? this.otherwise;
    const reply = typeof step === "function" ? await step(request) : step;
    if ("hang" in reply) return new Promise(() => {});
    if ("fail" in reply) {
      const type = reply.fail === 429 ? "rate_limit_error" : "api_error";
      const error = { type, code: reply.fail, message: reply.message ?? "mock failure" };
      return Response.json({ type: "error", error }, { status: reply.fail });
    }
    const parts = [reply]
      .flat()
      .map((part) =>
        "shell" in part ? { tool: shellTool, input: { ...shellInputs[shellTool]?.(part.shell), ...part.more } } : part,
      );
    const usage = usageOf(id, this.padding);
    this.padding = 0;
    for (const kind of ["input", "output", "cached"] as const) this.tokens[kind] += usage[kind];
    return protocol.respond(parts, id, usage, body, path);
  }

  [Symbol.dispose](): void {
    void this.#server.stop(true);
  }
}

export function has(text: string, match: string | RegExp): boolean {
  return typeof match === "string" ? text.includes(match) : match.test(text);
}
