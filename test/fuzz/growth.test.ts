/** No parser's work may grow faster than its input, whatever the shape of that input. */
import { expect, test } from "bun:test";
import { safeParse } from "valibot";
import { isFlag } from "../../src/cli/parse.ts";
import { disarm, escapeBody, markersIn } from "../../src/delivery/frame.ts";
import { retryAfterMs } from "../../src/drain/otlp/answer.ts";
import { lines } from "../../src/edit/formats/lines.ts";
import { isWork } from "../../src/hooks/work.ts";
import { asAgent } from "../../src/hosts/agents.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import { hostNames } from "../../src/hosts/profile.ts";
import { parseSearch } from "../../src/hub/local/search.ts";
import { mentionsIn, Name } from "../../src/hub/names.ts";
import { atEmptyShellPrompt, ending } from "../../src/pane/screen/ending.ts";
import { withoutHints } from "../../src/pane/screen/hints.ts";
import { masked } from "../../src/pane/screen/mask.ts";
import { readPlain, usualPrompt } from "../../src/pane/screen/plain.ts";
import { resetTime } from "../../src/pane/screen/reset-time.ts";
import { screenLines } from "../../src/pane/tmux/observe.ts";
import { mountType } from "../../src/runtime/filesystem.ts";
import { Count, Duration } from "../../src/text/values.ts";
import { screen } from "../support/panes.ts";
import { orError } from "./support/fuzz.ts";
import { expectLinear, superLinear } from "./support/growth.ts";
import { processOf, screenTokens, shellTokens } from "./support/samples.ts";

test.each([
  [/^(a+)+$/, "a", true],
  [/\s+$/, " ", true],
  [/(\w)\1*b/, "a", true],
  [/a.*?b/, "a", true],
  [/^a+$/, "a", false],
  [/(?<!\s)\s+$/, " ", false],
  [/a{1,30}b/, "a", false],
])("the count of steps tells whether %p is slow on a run of %j", (pattern, unit, slow) => {
  const found = superLinear((count) => `${unit.repeat(count)}!`.replace(pattern, ""));
  expect(found).toBe(slow ? String(pattern) : undefined);
});

const words = (text: string) => [" ", ...text.split(" ")];

const parsers: Record<string, [tokens: string[], parse: (text: string) => unknown]> = {
  "a flag or its value": [
    words("- -- a 1 0 . = s @"),
    (text) => [isFlag(text), ...[Name, Count, Duration].map((schema) => safeParse(schema, text))],
  ],
  "another program's option": [
    words("- -- + a e o A W = --experimental- --trace-event- -file /"),
    (text) => ["bash", "node", "bun", "deno", "python3", "codex", text].map((name) => asAgent(processOf([name, text]))),
  ],
  "a table of mounts": [["\n", ...words("\\ 040 - /")], (text) => mountType(text, "/a")],
  "a tool's command": [shellTokens, (text) => isWork({ tool: text, command: `belay send a ${text}` })],
  "a reset time": [
    ["try again in ", "resets ", "resets in 1", "and ", ...words("1 . s , jan ( pm")],
    (text) => resetTime(text, 0),
  ],
  "a search": [words('" a * 字'), (text) => orError(Error, () => parseSearch(text))],
  "a body": [
    ["[belay receipt ", "\n", ...words("@ a . - _ < </ \\")],
    (text) => [mentionsIn(text), markersIn(text), disarm(escapeBody(text))],
  ],
  "git's list of excluded files": [["\n", "\r", "\u2028", ...words("a #")], lines.read],
  "Retry-After": [words("1 a ,"), retryAfterMs],
  "a styled screen": [["\x1b[", "\x1b]", "\x1b", "\n", ...words("2 ; m 38;5; │ ❯ a")], withoutHints],
};

test.each(Object.keys(parsers))("%s", (name) => expectLinear(...parsers[name]));

test("a screen with no profile, or of an agent that has ended", () => {
  const read = (text: string) => {
    const lines = screenLines(text);
    const cursor = { x: lines.at(-1)?.length ?? 0, y: lines.length - 1 };
    const pane = { lines, cursor, exit: undefined, alternateScreen: false };
    ending({ pane, status: "shell", untouched: true, midTurn: false });
    return [readPlain(lines, usualPrompt), atEmptyShellPrompt(pane, true), masked(lines)];
  };
  expectLinear(screenTokens, read, 40);
});

test.each([...hostNames])("a screen of %s", (host) => {
  const { read, noise, goodbye } = hosts[host].screen;
  const own = { grok: "│ ❯\n╰─", hermes: "────\n❯\n────" }[host as string];
  const idle =
    own ??
    screenLines(screen(`${host}-idle`))
      .filter(Boolean)
      .slice(-7)
      .join("\n");
  expectLinear(
    screenTokens,
    (text) => {
      for (const whole of [text, `${text}\n${idle}`, `${idle}\n${text}`]) read(screenLines(whole));
      return [masked([text], noise), goodbye.test(text)];
    },
    40,
  );
});
