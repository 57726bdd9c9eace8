/** Just enough of the wire format to read an export, written apart from the encoder that it checks. */
import type { Json } from "../../support/running.ts";

type Field = Buffer | bigint;

function fields(bytes: Field | undefined): (number: number) => Field[] {
  const buffer = (bytes ?? Buffer.alloc(0)) as Buffer;
  const found: [number, Field][] = [];
  let at = 0;
  const varint = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = buffer.readUInt8(at++);
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  };
  while (at < buffer.length) {
    const tag = Number(varint());
    if ((tag & 7) === 0) {
      found.push([tag >> 3, varint()]);
      continue;
    }
    const size = (tag & 7) === 2 ? Number(varint()) : (tag & 7) === 1 ? 8 : 4;
    found.push([tag >> 3, buffer.subarray(at, at + size)]);
    at += size;
  }
  return (number) => found.filter(([key]) => key === number).map(([, value]) => value);
}

const hex = ([field]: Field[]) => (field as Buffer | undefined)?.toString("hex");
const time = ([field]: Field[]) => String((field as Buffer).readBigUInt64LE());

function attribute(bytes: Field) {
  const pair = fields(bytes);
  const value = fields(pair(2)[0]);
  return { key: String(pair(1)[0]), value: { stringValue: value(1)[0]?.toString(), intValue: value(3)[0] } };
}

function span(bytes: Field) {
  const field = fields(bytes);
  return {
    traceId: hex(field(1)),
    spanId: hex(field(2)),
    traceState: field(3)[0]?.toString(),
    parentSpanId: hex(field(4)),
    name: String(field(5)[0]),
    kind: Number(field(6)[0]),
    startTimeUnixNano: time(field(7)),
    endTimeUnixNano: time(field(8)),
    attributes: field(9).map(attribute),
    status: { code: Number(fields(field(15)[0])(3)[0] ?? 0) },
  };
}

/** An ExportTraceServiceRequest in the shape of its JSON form. */
export function decodeTraces(bytes: Buffer): Json {
  const resourceSpans = fields(bytes)(1).map((entry) => ({
    resource: { attributes: fields(fields(entry)(1)[0])(1).map(attribute) },
    scopeSpans: fields(entry)(2).map((scope) => ({ spans: fields(scope)(2).map(span) })),
  }));
  return { resourceSpans };
}
