import { compare } from "./scale/growth.ts";
import { watchers } from "./scale/listeners.ts";
import { type Benchmark, headline } from "./support.ts";

export default (async function* () {
  for await (const figure of compare("watchers", 20, watchers))
    yield headline({ ...figure, name: "A post to 200 watchers, against one to 20" });
} satisfies Benchmark);
