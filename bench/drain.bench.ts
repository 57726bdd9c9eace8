import { writeFileSync } from "node:fs";
import { type Benchmark, belay, race, ratio } from "./support.ts";

const drain: Benchmark = async function* (scratch) {
  const empty = await scratch.emptyProgram();
  const wrapped = (env: Record<string, string>) => () => scratch.run([belay, "drain", "--", "true"], { env });
  const config = `${scratch.root}/handlers.toml`;
  writeFileSync(config, '[[drain.handlers]]\nname = "nothing"\non = ["session.idle"]\nrun = ["true"]\n');
  // `true` exports nothing, so this collector is never asked.
  using collector = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const ms = race({
    empty: () => scratch.run([empty]),
    plain: wrapped({}),
    endpoint: wrapped({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url.origin }),
    handler: wrapped({ BELAY_CONFIG: config }),
  });
  yield ratio("drain -- true / empty program", ms.plain, ms.empty, 4);
  yield ratio("the same, with a receiver and spool", ms.endpoint, ms.empty, 4);
  yield { ...ratio("the same, running a handler at the end", ms.handler, ms.empty, 0), atMost: undefined };
};

export default drain;
