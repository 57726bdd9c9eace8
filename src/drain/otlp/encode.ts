import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { millisToHrTime, parseKeyPairsIntoRecord, TraceState } from "@opentelemetry/core";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import manifest from "../../../package.json" with { type: "json" };
import type { EndedTurn } from "../events/turn.ts";

type Span = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number];

const defined = (values: object) => Object.fromEntries(Object.entries(values).filter(([, v]) => v !== undefined));

function describeFailure({ error, signal, exitCode }: EndedTurn): string {
  if (signal) return `the command was ended by ${signal}`;
  if (exitCode) return `the command exited with ${exitCode}`;
  return error === "agent_died" ? "the agent died before its turn ended" : "the turn was reported as failed";
}

/** Only names, ids and numbers go in: never a prompt, a message or a command's arguments. */
function toSpan(turn: EndedTurn): Span {
  const { traceId, spanId, parentSpanId, tracing } = turn;
  const context = { traceId, traceFlags: 1, traceState: turn.traceState ? new TraceState(turn.traceState) : undefined };
  const resource = {
    "service.name": "belay",
    ...parseKeyPairsIntoRecord(tracing?.resourceAttributes),
    ...defined({ "service.name": tracing?.serviceName }),
  };
  const span: Omit<Span, "resource"> = {
    name: "turn",
    kind: SpanKind.INTERNAL,
    spanContext: () => ({ ...context, spanId }),
    parentSpanContext: parentSpanId ? { ...context, spanId: parentSpanId, isRemote: true } : undefined,
    startTime: millisToHrTime(turn.startedAt),
    endTime: millisToHrTime(turn.endedAt),
    duration: millisToHrTime(turn.endedAt - turn.startedAt),
    ended: true,
    status: turn.error
      ? { code: SpanStatusCode.ERROR, message: describeFailure(turn) }
      : { code: SpanStatusCode.UNSET },
    attributes: defined({
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": turn.host,
      "gen_ai.conversation.id": turn.session,
      "session.id": turn.session,
      "process.exit.code": turn.exitCode,
      "error.type": turn.error,
      "belay.turn.ended_by": turn.cause,
    }),
    instrumentationScope: { name: "belay", version: manifest.version },
    events: [],
    links: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
  return { ...span, resource: { attributes: resource } as unknown as Span["resource"] };
}

/** A spooled turn as an export request. */
export function encodeTurn(
  stored: Uint8Array,
  encoding: "json" | "protobuf",
): { contentType: string; body: Uint8Array } {
  const spans = [toSpan(JSON.parse(new TextDecoder().decode(stored)))];
  const binary = encoding === "protobuf";
  const body = (binary ? ProtobufTraceSerializer : JsonTraceSerializer).serializeRequest(spans) as Uint8Array;
  return { contentType: binary ? "application/x-protobuf" : "application/json", body };
}
