/** The web page in Chromium: its first screen, and how soon a change shows, with a large team. */
import type { Page } from "playwright-core";
import { add } from "../src/hub/operations/tasks.ts";
import { desktop, go, openBrowser, Site } from "../test/serve/page/support.ts";
import type { StandIn } from "../test/support/stand-in.ts";
import { type Benchmark, median, medians, ratio } from "./support.ts";

const size = { agents: 50, messages: 100_000, tasks: 1_000 };
const batchMessages = 10_000;
const rounds = 15;
const changeMsMax = 300;

const nameOf = (index: number) => `agent-${index % size.agents}`;

/** A tenth of the messages are the room's. All have been read, and the tasks are all unclosed. */
async function crowd(site: Site): Promise<StandIn[]> {
  const { hub } = site;
  const agents: StandIn[] = [];
  for (let index = 0; index < size.agents; index++) agents.push(await site.agent(nameOf(index)));
  for (let done = 0; done < size.messages; done += batchMessages) {
    await hub.sendAll(
      Array.from({ length: batchMessages }, (_, index) => ({
        me: { name: nameOf(index) },
        draft: {
          to: index % 10 ? nameOf(index + 1) : "dev",
          body: `Message ${done + index}: the build passed, and is ready for review.`,
        },
      })),
    );
  }
  for (let index = 0; index < size.tasks; index++)
    await hub.call(add, { to: nameOf(index), body: `Task ${index}` }, { name: "lead" });
  await hub.db.write(() => hub.db.run("UPDATE receipts SET state = 1"));
  return agents;
}

/** Gives the time of day at the end of the first frame that has such an element. It runs in the page. */
const whenShown = (selector: string, text = "") => `new Promise((resolve) => {
  const look = () => [...document.querySelectorAll(${JSON.stringify(selector)})].some((it) => it.textContent.includes(${JSON.stringify(text)}))
    ? setTimeout(() => resolve(performance.timeOrigin + performance.now()))
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

async function firstScreenMs(page: Page): Promise<number> {
  await page.reload();
  return page.evaluate("window.shown.then((at) => at - performance.timeOrigin)");
}

/** From when the change has been made. Each finds the server at another point of its round. */
async function changeMs(
  page: Page,
  change: (round: number) => [make: () => Promise<unknown>, selector: string, text: string],
) {
  const samples: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const [make, selector, text] = change(round);
    await page.evaluate(`void (window.shown = ${whenShown(selector, text)})`);
    await Bun.sleep(500 + 7 * round);
    await make();
    const madeAt = Date.now();
    samples.push((await page.evaluate<number>("window.shown")) - madeAt);
  }
  return {
    value: Math.max(...samples),
    unit: "ms",
    atMost: changeMsMax,
    detail: `median ${median(samples).toFixed(0)} ms`,
  };
}

export default (async function* () {
  const browser = await openBrowser();
  await using _browser = { [Symbol.asyncDispose]: browser.end };
  await using empty = await Site.start({});
  await using full = await Site.start({ dev: ["lead"] });
  const [agent] = (await crowd(full)) as [StandIn];
  const open = async (site: Site) => {
    const page = await site.open(browser, { ...desktop, operator: true });
    await page.addInitScript(`window.shown = ${whenShown(".member")}`);
    return page;
  };
  const [bare, page] = [await open(empty), await open(full)];
  const [fullMs = 0, emptyMs = 0] = await medians(
    2,
    rounds,
    () => firstScreenMs(page),
    () => firstScreenMs(bare),
  );
  yield ratio("the first screen, a large team over an empty hub", fullMs, emptyMs, 1.5);

  const run = (command: string) => agent.fire("tool", { tool_name: "Bash", tool_input: { command } });
  const tool = await changeMs(page, (round) => [() => run(`step ${round}.`), ".doing", `step ${round}.`]);
  yield { name: `a hook to the team's screen, slowest of ${rounds}`, ...tool };
  await go(page, "to/dev");
  const post = await changeMs(page, (round) => [
    () => full.send("agent-1", "dev", `news ${round}.`),
    ".body",
    `news ${round}.`,
  ]);
  yield { name: `a post to its room, slowest of ${rounds}`, ...post };
  await go(page, "tasks");
  const give = (body: string) => full.hub.call(add, { to: "agent-1", body }, { name: "lead" });
  const task = await changeMs(page, (round) => [() => give(`job ${round}.`), ".task", `job ${round}.`]);
  yield { name: `a task to the board, slowest of ${rounds}`, ...task };
} satisfies Benchmark);
