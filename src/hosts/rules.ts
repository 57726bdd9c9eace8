import { quote } from "shlex";
import claudeLines from "../../rules/lines-claude.md" with { type: "text" };
import monitor from "../../rules/monitor.md" with { type: "text" };
import claudeTool from "../../rules/monitor-claude.md" with { type: "text" };
import grokTool from "../../rules/monitor-grok.md" with { type: "text" };
import template from "../../rules/onboarding.md" with { type: "text" };
import { installedProgram } from "../paths.ts";
import { asFlag } from "../text/as-flag.ts";
import type { HostName, Mode } from "./profile.ts";

export interface Newcomer {
  host: HostName;
  mode: Mode;
  name: string;
  room: string;
  session?: string;
  people?: string[];
  role?: string;
}

interface Audience extends Pick<Newcomer, "host" | "mode">, Partial<Omit<Newcomer, "host" | "mode">> {
  /** The shell words that run Belay. */
  belay: string;
  /** Whether hooks hand over the mail. */
  hooked: boolean;
}

/** The rules stay within 2,000 characters. */
const peopleMax = 3;

/** How each host's monitor tool is called and checked. */
const monitorTools: Partial<Record<HostName, string>> = { claude: claudeTool, grok: grokTool };

/** Claude asks for approval of a quoted line that starts with `#`, as a heading does. Gemini could not be told this form. */
const severalLines: Partial<Record<HostName, string>> = { claude: claudeLines };

function fill(text: string, values: Record<string, string>): string {
  return text.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "").trim();
}

export function render({ host, mode, belay, hooked, name, room, session, people = [] }: Audience): string {
  const values = {
    belay,
    who: name ? `You are \`${name}\`, on` : "You are on",
    room: room ? `Your project's room is \`${room}\`.` : "Each project has a room named after it.",
    people:
      people.length > 0
        ? `The people are ${people.slice(0, peopleMax).join(", ")}${people.length > peopleMax ? " and others" : ""}.`
        : "The status command lists the people.",
    arrival: hooked
      ? "Mail is handed to you as it arrives, so do not poll for it."
      : "Read your mail when you start a task and before you finish one.",
    lines: ` ${severalLines[host] ?? ""}`.trimEnd(),
    as: name ? ` ${asFlag(name)}` : "",
    target: `--host ${host}${session ? ` --session ${quote(session)}` : ""}`,
  };
  const tool = mode === "monitor" && monitorTools[host];
  return [fill(template, values), ...(tool ? [fill(monitor, { ...values, steps: fill(tool, values) })] : [])].join(
    "\n\n",
  );
}

/** All that a session is told at its start. */
export function onboarding(newcomer: Newcomer): string {
  const rules = render({ ...newcomer, belay: quote(installedProgram()), hooked: true });
  return newcomer.role ? `${rules}\n\nYour role on this team: ${newcomer.role}` : rules;
}
