import { env } from "./env.ts";
import { printTo } from "./runtime/print.ts";
import { isTerminal } from "./runtime/stdio.ts";
import { safeLines } from "./text/escape.ts";

type Level = "error" | "warn" | "info";

const labels: Record<string, [label: string, colour: number]> = { error: ["error", 31], warn: ["warning", 33] };

async function createLogger() {
  const { createConsola } = await import("consola/core");
  const colour = isTerminal(2) && !env("NO_COLOR") && env("TERM") !== "dumb";
  // The stock reporters write some levels to stdout, and pick their level from NODE_ENV and TEST.
  return createConsola({
    level: 3,
    throttle: 0,
    reporters: [
      {
        log({ type, args }) {
          const [label, code] = labels[type] ?? [];
          const prefix = label ? `${colour ? `\x1b[${code}m${label}\x1b[0m` : label}: ` : "";
          try {
            printTo(2, `belay: ${prefix}${safeLines(args.join(" "))}\n`);
          } catch {
            // With stderr gone there is nowhere left to say so.
          }
        },
      },
    ],
  });
}

let logger: ReturnType<typeof createLogger> | undefined;

async function write(level: Level, message: string, hint?: string): Promise<void> {
  logger ??= createLogger();
  (await logger)[level](hint ? `${message}\n  ${hint}` : message);
}

/** Diagnostics, all on stderr. Await them: the logger loads at first use. */
export const log = {
  error: (message: string, hint?: string) => write("error", message, hint),
  warn: (message: string, hint?: string) => write("warn", message, hint),
  info: (message: string, hint?: string) => write("info", message, hint),
};
