// Exports files as they are: post.mjs SIGNAL:FILE:CONTENT-TYPE[:ENCODING]… It prints each status.
import { readFileSync } from "node:fs";

const { env } = process;
for (const word of process.argv.slice(2)) {
  const [signal, file, type, encoding] = word.split(":");
  const url =
    env[`OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_ENDPOINT`] ?? `${env.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/${signal}`;
  const headers = { "content-type": type, ...JSON.parse(env.POST_HEADERS ?? "{}") };
  if (encoding) headers["content-encoding"] = encoding;
  console.log((await fetch(url, { method: "POST", headers, body: readFileSync(file) })).status);
}
