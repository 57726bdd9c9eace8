// A plugin host whose last span always lands. After `npm run build`, with any of node, bun or `deno run -A`:
//   node examples/plugin-host/host.mjs [return|throw|signal]
// Spans are printed, or sent to OTEL_EXPORTER_OTLP_ENDPOINT if that is set.
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Drain } from "belay/drain";

const printer = {
  export(spans, done) {
    for (const span of spans) console.log(`exported: ${span.name}`);
    done({ code: 0 });
  },
  async shutdown() {},
};

function tracingPlugin(drain) {
  const exporter = process.env.OTEL_EXPORTER_OTLP_ENDPOINT ? new OTLPTraceExporter() : printer;
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  let span;
  const endSpans = () => {
    span?.end();
    span = undefined;
  };
  drain.on("turn.started", "tracing", ({ number }) => {
    span = provider.getTracer("example").startSpan(`turn ${number}`);
  });
  drain.on("session.idle", "tracing", endSpans);
  drain.onShutdown("tracing", { endSpans });
  drain.addExporter("tracing", provider);
}

const drain = new Drain();
drain.handleExit();
await drain.load("tracing", tracingPlugin);
await drain.load("broken", () => import("./no-such-plugin.mjs"));

await drain.emit({ type: "turn.started", number: 1 });
await drain.emit({ type: "session.idle" });
await drain.emit({ type: "turn.started", number: 2 });

// Turn 2 is still open, however this ends.
if (process.argv[2] === "throw") throw new Error("the host crashed");
if (process.argv[2] === "signal") {
  setInterval(() => {}, 1000);
  process.kill(process.pid, "SIGTERM");
}
