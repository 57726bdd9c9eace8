import { waitFor } from "../../support/wait.ts";
import type { RealHost } from "./hosts.ts";
import { has, type ModelMock, type ModelRequest, type Part } from "./model.ts";
import { offline } from "./offline.ts";
import type { RealTeam } from "./real-team.ts";

/** The real CLIs take many seconds to start on a busy machine. */
const waitMsMax = Number(process.env.BELAY_TEST_WAIT_MS ?? 90_000);

const pressAgainMs = 500;

/** Long, since a second Enter could answer a dialog that the first has led to. */
const enterMsMax = 5000;

/** A real CLI in a pane of the team's tmux. */
export class Agent {
  readonly model: ModelMock;

  constructor(
    readonly team: RealTeam,
    readonly host: RealHost,
    /** Any tmux target. */
    readonly pane: string,
  ) {
    this.model = team.model(host);
  }

  /** A model's call of a command that needs approval. */
  asking(shell: string): Part {
    const escalated = { sandbox_permissions: "require_escalated", justification: "May I?" };
    return { shell, more: this.host === "codex" ? escalated : {} };
  }

  screen(): Promise<string> {
    return this.team.tmux("capture-pane", "-p", "-t", this.pane);
  }

  /** The pane's own process. For Codex and Gemini that is a Node launcher, and the agent is its child. */
  async pid(): Promise<number> {
    return Number(await this.team.tmux("display-message", "-p", "-t", this.pane, "#{pane_pid}"));
  }

  /** Presses keys, by their tmux names. */
  async press(...keys: string[]): Promise<void> {
    if (this.host === "grok" && keys.includes("Enter") && offline.grok.asking.test(await this.screen()))
      throw new Error("Enter in Grok's dialog would turn its checks off, and later steps would prove nothing");
    await this.team.tmux("send-keys", "-t", this.pane, ...keys);
  }

  /** Types a short line without sending it. */
  async type(text: string): Promise<void> {
    const count = (screen: string) => screen.split(text.slice(0, 40)).length;
    const before = count(await this.screen());
    await this.press("-l", "--", text);
    await this.until(`"${text}" to be typed`, async () => count(await this.screen()) > before);
  }

  /** Types a short line and sends it. */
  async prompt(text: string): Promise<void> {
    await this.type(text);
    // Codex and Gemini take an Enter that closely follows other keys for part of a paste, and show no sign of it.
    await Bun.sleep(300);
    await this.press("Enter");
    if (this.host !== "copilot") return;
    // After a refusal, Copilot can drop an Enter.
    const isSent = (screen: string) => !screen.includes(`─\n❯ ${text}`);
    await waitFor("it to be sent", async () => isSent(await this.screen()), enterMsMax).catch(() =>
      this.#insist("it to be sent", ["Enter"], isSent),
    );
  }

  /** Sends a prompt, and gives the request that carries it. */
  async ask(text: string): Promise<ModelRequest> {
    const from = this.model.requests.length;
    await this.prompt(text);
    return this.waitForRequest(text, from);
  }

  /** As `waitFor`, with the screen and the team's status in the error. */
  async until<T>(what: string, probe: () => T | Promise<T>) {
    try {
      return await waitFor(what, probe, waitMsMax);
    } catch (error) {
      const screen = (await this.screen().catch(String)).replace(/\n{3,}/g, "\n\n");
      const { stdout } = await this.team.belay(["status", "--json"]);
      throw new Error(`${(error as Error).message}. The screen of ${this.host}:\n${screen}\nThe team:\n${stdout}`);
    }
  }

  waitForScreen(match: string | RegExp): Promise<string> {
    return this.until(`the screen to show ${match}`, async () => {
      const screen = await this.screen();
      return has(screen, match) && screen;
    });
  }

  /** The first request, from that index on, with `match` anywhere in it. */
  waitForRequest(match: string | RegExp, from = 0): Promise<ModelRequest> {
    return this.until(`a request with ${match}`, () =>
      this.model.requests.slice(from).find(({ text }) => has(text, match)),
    );
  }

  /** Presses keys until the screen is as wanted. A menu that has only just appeared drops keys, and shows no sign. */
  async #insist(what: string, keys: string[], wanted: (screen: string) => boolean): Promise<void> {
    let pressedAt = Number.NEGATIVE_INFINITY;
    await this.until(what, async () => {
      if (wanted(await this.screen())) return true;
      // Grok drops none, and would take a second Ctrl-C at its prompt as a wish to quit.
      if (performance.now() - pressedAt < (this.host === "grok" ? waitMsMax : pressAgainMs)) return false;
      await this.press(...keys);
      pressedAt = performance.now();
      return false;
    });
  }

  async #answer(key: string, asking: RegExp): Promise<void> {
    await this.waitForScreen(asking);
    await this.#insist("the answer to be taken", [key], (screen) => !asking.test(screen));
  }

  /** Waits for a permission prompt, and allows the command once. */
  async allow(asking = offline[this.host].asking): Promise<void> {
    const once = this.host === "grok" && /(\d) \(.\) Yes(, proceed)?$/m.exec(await this.waitForScreen(asking))?.[1];
    return this.#answer(once || "Enter", asking);
  }

  refuse(): Promise<void> {
    return this.#answer(this.host === "grok" ? "C-c" : "Escape", offline[this.host].asking);
  }

  /** Stops the turn under way. */
  async interrupt(): Promise<void> {
    await this.press(this.host === "grok" ? "C-c" : "Escape");
    if (this.host !== "opencode" && this.host !== "copilot") return;
    await this.waitForScreen(/again to (interrupt|edit prompt)/);
    await this.press("Escape");
  }

  /** Waits until it takes a prompt, approving new hooks on Codex's review screen as its user would. */
  async ready(): Promise<this> {
    const review = /Hooks need review/;
    const { ready } = offline[this.host];
    if (review.test(await this.waitForScreen(new RegExp(`${review.source}|${ready.source}`)))) {
      // From the top each time, so that keys which were only late still end on the same line.
      await this.#insist("Trust all to be chosen", ["Home", "Down"], (screen) => /› \d\. Trust all/.test(screen));
      await this.#insist("the hooks to be approved", ["Enter"], (screen) => !review.test(screen));
      await this.waitForScreen(ready);
    }
    return this;
  }
}
