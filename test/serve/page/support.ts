import { readFileSync } from "node:fs";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import type { HostName } from "../../../src/hosts/profile.ts";
import type { Draft } from "../../../src/hub/hub.ts";
import { LocalHub } from "../../../src/hub/local/local-hub.ts";
import { Tokens } from "../../../src/serve/tokens.ts";
import type { Running } from "../../support/running.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

export const desktop = { viewport: { width: 1280, height: 720 } };
export const phone = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

/** Chromium without its windows, which cost more than the page. It has a scratch HOME, and calls nobody. */
export async function openBrowser(): Promise<Browser & { end(): Promise<void> }> {
  const executablePath = Bun.which("chromium-headless-shell");
  if (!executablePath) throw new Error("these tests need chromium-headless-shell on PATH");
  const scratch = new Team();
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  args.push(
    "--disable-sync",
    "--disable-lcd-text",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  );
  const browser = await chromium.launch({ executablePath, args, env: scratch.env });
  const end = async () => {
    await browser.close();
    await scratch[Symbol.asyncDispose]();
  };
  return Object.assign(browser, { end });
}

interface Opening extends BrowserContextOptions {
  at?: string;
  operator?: boolean;
}

/** A team with `hub serve` running, and its store open beside it. The person is `lead`. */
export class Site {
  hub!: LocalHub;
  server!: Running;
  url = "";
  link = "";
  /** Errors that pages threw, and breaches of the content security policy. Any fails the test. */
  readonly faults: string[] = [];
  readonly #pages: Page[] = [];

  private constructor(readonly team: Team) {}

  static async start(
    rooms: Record<string, string[]> = { dev: ["lead", "api", "web"] },
    team = new Team(),
  ): Promise<Site> {
    const site = new Site(team);
    site.hub = await LocalHub.open(site.team.state);
    await site.hub.join({ name: "lead", human: true }, []);
    for (const [room, names] of Object.entries(rooms)) for (const name of names) await site.hub.join({ name }, [room]);
    await site.serve();
    return site;
  }

  /** Starts the server, on the same port as before if there was one. */
  async serve(): Promise<void> {
    const port = this.url ? new URL(this.url).port : "0";
    this.server = this.team.start(["hub", "serve", "--port", port, "--as", "lead", "--json"]);
    await this.server.waitForLines(1);
    ({ url: this.url, link: this.link } = this.server.json[0]);
  }

  async token(name: string): Promise<string> {
    return (await this.team.json(["hub", "token", name]))[0].token;
  }

  /** Not by the command, which would refuse if an agent runs these tests. */
  async operatorToken(): Promise<string> {
    const tokens = await Tokens.open(this.hub, this.team.state);
    return tokens.makeForOperator("lead").finally(() => tokens.close());
  }

  /** A stand-in for a host, in the middle of a turn. */
  async agent(name: string, host: HostName = "claude", cwd = this.team.project): Promise<StandIn> {
    setUp(this.team, [host], "turn", { folder: cwd });
    const agent = new StandIn(this.team, host, { env: { BELAY_AS: name }, cwd });
    await agent.prompt();
    return agent;
  }

  send(from: string, to: string, body: string, more: Partial<Draft> = {}) {
    return this.hub.send({ name: from }, { to, body, ...more });
  }

  async sendAll(from: string, to: string, bodies: string[]): Promise<void> {
    await this.hub.sendAll(bodies.map((body) => ({ me: { name: from }, draft: { to, body } })));
  }

  /** The bodies that `name` is still owed. */
  async pending(name = "lead"): Promise<string[]> {
    const reader = await this.hub.read({ name }, { peek: true });
    const bodies: string[] = [];
    for (let batch = await reader.take(500); batch.length > 0; batch = await reader.take(500)) {
      bodies.push(...batch.map(({ body }) => body));
    }
    await reader.close();
    return bodies;
  }

  /** A tab in a fresh profile. */
  async tab(browser: Browser, options: BrowserContextOptions = desktop): Promise<Page> {
    const page = await (
      await browser.newContext({
        permissions: ["clipboard-read", "clipboard-write"],
        locale: "en-GB",
        timezoneId: "UTC",
        ...options,
      })
    ).newPage();
    page.setDefaultTimeout(45_000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (entry) => /Content Security Policy|Trusted/.test(entry.text()) && this.faults.push(entry.text()),
    );
    this.#pages.push(page);
    return page;
  }

  /** A tab that has followed the printed link, or an operator's, and then gone to `at`. */
  async open(browser: Browser, { at, operator, ...options }: Opening = {}): Promise<Page> {
    const page = await this.tab(browser, { ...desktop, ...options });
    await page.goto(operator ? `${this.url}/#token=${await this.operatorToken()}` : this.link);
    await page.locator("#me").waitFor({ state: "attached" });
    if (at) await go(page, at);
    return page;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const page of this.#pages) await page.context().close();
    await this.hub.close();
    await this.team[Symbol.asyncDispose]();
    if (this.faults.length > 0) throw new Error(`the page failed: ${this.faults.join("; ")}`);
  }
}

/** Waits until `probe` gives `wanted`. */
export async function until<Value>(probe: () => Promise<Value>, wanted: Value): Promise<void> {
  let last: Value | undefined;
  const what = () => `${JSON.stringify(wanted)?.slice(0, 500)}; got ${JSON.stringify(last)?.slice(0, 500)}`;
  await waitFor(what, async () => {
    last = await probe();
    return Bun.deepEquals(last, wanted);
  });
}

export const texts = (page: Page, selector: string) => () => page.locator(selector).allTextContents();
export const bodies = (page: Page) => () => page.locator(".message .body").allInnerTexts();
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export const go = (page: Page, path: string) => page.evaluate(`location.assign(${JSON.stringify(`#/${path}`)})`);

/** Fires the hook that waits for an answer, as Claude does. Gives a function that gives its decision, if it has one. */
export function askToRun(agent: StandIn, command: string): () => string | undefined {
  const input = agent.input("PermissionRequest", { tool_name: "Bash", tool_input: { command } });
  const file = agent.team.write(`${agent.team.root}/${crypto.randomUUID()}`, JSON.stringify(input));
  const out = agent.team.write(`${file}.out`, "");
  agent.process.child.stdin?.write(`belay hook claude PermissionRequest wait <${file} >${out} &\n`);
  return () => readFileSync(out, "utf8").match(/.*behavior.*(?=\n)/)?.[0];
}

/** What axe finds that is serious or worse. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate((await import("axe-core")).default.source);
  const { violations } = await page.evaluate<import("axe-core").AxeResults>('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** The bodies that are wholly inside the scrolling pane. */
export const whollyShown = (page: Page) =>
  page.locator("#scroller").evaluate((pane): string[] => {
    const view = pane.getBoundingClientRect();
    return [...pane.querySelectorAll(".message")]
      .filter((row) => row.getBoundingClientRect().top >= view.top - 2)
      .filter((row) => row.getBoundingClientRect().bottom <= view.bottom + 2)
      .map((row) => row.querySelector(".body").textContent);
  });
