import { oneLine } from "../text/escape.ts";
import { plural } from "../text/table.ts";

/** A `note` is worth knowing, and may well be what the user wants. Only a `fault` fails the run. */
export interface Verdict {
  status: "ok" | "note" | "fault";
  detail: string;
  fix: string | null;
}

export interface Finding extends Verdict {
  check: string;
}

export const ok = (detail: string): Verdict => ({ status: "ok", detail, fix: null });
export const note = (detail: string, fix: string | null = null): Verdict => ({ status: "note", detail, fix });
export const fault = (detail: string, fix: string): Verdict => ({ status: "fault", detail, fix });

export function formatFindings(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.flatMap(({ status, check, detail, fix }) => [
    `${(status === "fault" ? "FAULT" : status).padEnd(5)}  ${check.padEnd(width)}  ${detail}`,
    ...(fix ? `fix: ${fix}`.split("\n").map((line) => " ".repeat(width + 9) + line) : []),
  ]);
  const faults = findings.filter(({ status }) => status === "fault").length;
  return [...lines.map(oneLine), "", faults === 0 ? "No faults." : `${plural(faults, "fault")}.`].join("\n");
}
