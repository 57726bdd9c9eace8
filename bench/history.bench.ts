import { compare } from "./scale/growth.ts";
import { messages } from "./scale/messages.ts";
import { type Benchmark, type Figure, worst } from "./support.ts";

const everyday = ["who", "status", "needs", "log --since", "log of a quiet member"];

export default (async function* () {
  const figures: Figure[] = [];
  for await (const figure of compare("messages", 20_000, messages)) {
    if (everyday.some((job) => figure.name.endsWith(`: ${job}`))) figures.push(figure);
    yield figure;
  }
  yield worst("`who`, `status`, `needs`, `log --since`, `log NAME` at ten times the history", figures, 1.2);
} satisfies Benchmark);
