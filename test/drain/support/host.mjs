// A plugin host on the real SDK: host.mjs library|forget return|throw|SIGTERM|SIGKILL|exit NAME
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Drain } from "belay/drain";

const [mode, ending, name] = process.argv.slice(2);
const Exporter = process.env.OTEL_EXPORTER_OTLP_PROTOCOL === "http/protobuf" ? ProtobufExporter : JsonExporter;
const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(new Exporter())] });
const tracer = provider.getTracer("host");

tracer.startSpan(`first ${name}`).end();
await provider.forceFlush();
if (process.env.BELAY_DRAIN) execFileSync("belay", ["drain", "emit", "turn.started", "--session", name]);
const last = tracer.startSpan(`last ${name}`);

async function onIdle() {
  await sleep(Number(process.env.FLUSH_MS ?? 5));
  last.end();
  await provider.forceFlush();
}

if (mode === "library") {
  const drain = new Drain({ deadlineMs: 30_000 });
  drain.on("session.idle", "tracing", onIdle);
  drain.addExporter("tracing", provider);
  drain.handleExit();
  await drain.emit({ type: "turn.started" });
  if (ending === "exit") await drain.emit({ type: "session.idle" });
} else if (ending === "exit") onIdle();

if (ending === "exit") process.exit(0);
if (ending === "throw") throw new Error("the host crashed");
if (ending.startsWith("SIG")) {
  setInterval(() => {}, 1000);
  process.kill(process.pid, ending);
}
