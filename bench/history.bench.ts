import { compare } from "./scale/growth.ts";
import { messages } from "./scale/messages.ts";
import { type Benchmark, type Figure, headline } from "./support.ts";

const everyday = ["who", "status", "needs", "log --since", "log of a quiet member"];

export default (async function* () {
  const figures: Figure[] = [];
  for await (const figure of compare("messages", 20_000, messages)) {
    if (everyday.some((job) => figure.name.endsWith(`: ${job}`))) figures.push(figure);
    yield figure;
  }
  const worst = figures.reduce((a, b) => (b.value > a.value ? b : a));
  const name = "`who`, `status`, `needs`, `log --since`, `log NAME` at ten times the history, the worst";
  yield headline({ ...worst, name, detail: worst.name });
} satisfies Benchmark);
