import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { hosts } from "../../src/hosts/hosts.ts";
import { type HostName, hostNames } from "../../src/hosts/profile.ts";
import { atEmptyShellPrompt, ending } from "../../src/pane/screen/ending.ts";
import { withoutHints } from "../../src/pane/screen/hints.ts";
import { masked } from "../../src/pane/screen/mask.ts";
import { readPlain, usualPrompt } from "../../src/pane/screen/plain.ts";
import { resetTime } from "../../src/pane/screen/reset-time.ts";
import { paneFormats, rowFormat, serverFrom } from "../../src/pane/tmux/listing.ts";
import { screenLines } from "../../src/pane/tmux/observe.ts";
import { screen, screensFolder } from "../support/panes.ts";
import { runs, textOf } from "./support/fuzz.ts";
import { screenTokens } from "./support/samples.ts";

const captures = readdirSync(screensFolder)
  .filter((file) => file.endsWith(".txt"))
  .map((file) => ({ file, host: file.split("-")[0] as HostName, lines: screenLines(screen(file.slice(0, -4))) }));
const capture = fc.constantFrom(...captures);

/** A terminal's cells hold no controls. */
const cells = (tokens: string[]) => textOf(tokens).map((text) => text.replace(/[\p{Cc}\u2028]/gu, ""));
const line = cells(screenTokens);

/** A real screen with lines replaced, added and dropped, cut as if it were half drawn in a narrow pane. */
const garbled = fc
  .tuple(capture, fc.array(fc.tuple(fc.nat(40), fc.nat(2), line), { maxLength: 5 }), fc.nat(200), fc.nat(80))
  .map(([{ lines }, edits, width, height]) => {
    const edited = edits.reduce((all, [at, dropped, text]) => all.toSpliced(-at, dropped, text), lines);
    return screenLines(
      edited
        .slice(0, height)
        .map((each) => each.slice(0, width))
        .join("\n"),
    );
  });

test("any screen has a reading, in which a question or a limit has words and a dialog is no place to type", () => {
  const readers = [
    ...hostNames.map((host) => hosts[host].screen.read),
    (lines: string[]) => readPlain(lines, usualPrompt),
  ];
  fc.assert(
    fc.property(garbled, (lines) => {
      for (const { state, prompt, detail } of readers.map((read) => read(Object.freeze(lines) as string[]))) {
        if (state === "waiting" || state === "unknown") expect(prompt).toBeUndefined();
        if (state === "waiting" || state === "limited" || state === "failed") expect(detail).toMatch(/^.+$/);
      }
    }),
    runs(1000),
  );
});

test("what has scrolled far up never changes a reading", () => {
  const live = capture.filter(({ file }) => /idle|working|permission|limit/.test(file));
  fc.assert(
    fc.property(live, fc.array(line), ({ host, lines }, above) => {
      const { read } = hosts[host].screen;
      // OpenCode's menus float anywhere on the screen.
      fc.pre(host !== "opencode" || !above.some((text) => text.includes("  esc")));
      const between = Array.from({ length: 20 }, () => "earlier output");
      const { state, prompt } = read(lines);
      expect(read([...above, ...between, ...lines])).toMatchObject(prompt ? { state, prompt } : { state });
    }),
    runs(1000),
  );
});

test.each([
  ["claude", /^❯/, "❯ "],
  ["codex", /^›/, "› "],
  ["gemini", /^ > /, " > "],
])("whatever a person has typed at %s's prompt, it is not taken for empty", (host, opens, lead) => {
  const lines = screenLines(screen(`${host}-idle`));
  const at = lines.findLastIndex((text) => opens.test(text));
  const typed = (text: string) => hosts[host as HostName].screen.read(lines.with(at, (lead + text).trimEnd()));
  expect(typed("").prompt).toBe("empty");
  // Box-drawing characters alone cannot be told from the prompt's frame.
  const drafts = line.filter((text) => /[^\s\u2500-\u259f]/.test(text));
  fc.assert(
    fc.property(drafts, (text) => void expect(typed(text).prompt).not.toBe("empty")),
    runs(500),
  );
});

test("a command that a person has begun at a shell is never an empty prompt", () => {
  const prompts = fc.constantFrom("$ ", "ana@box:~/p$ ", "root@box:/# ", "box% ", "❯ ");
  const command = cells(["ls", " ", ">", "$", "#", "%", "|"]).filter((text) => /^\S/.test(text));
  fc.assert(
    fc.property(prompts, command, (prompt, text) => {
      const at = (typed: string) => ({
        lines: [(prompt + typed).trimEnd()],
        cursor: { x: (prompt + typed).length, y: 0 },
      });
      expect([atEmptyShellPrompt(at(""), false), atEmptyShellPrompt(at(text), false)]).toEqual([true, false]);
    }),
    runs(1000),
  );
});

test("no screen turns a clean exit into a crash, or a kill into a clean exit", () => {
  fc.assert(
    fc.property(garbled, fc.nat(50), fc.boolean(), (lines, y, untouched) => {
      const how = (exit: { status?: number; signal?: string }) => {
        const pane = { lines, cursor: { x: 0, y }, exit, alternateScreen: false };
        return ending({ pane, status: "own", untouched, midTurn: false }).how;
      };
      expect([how({ status: 0 }), how({ signal: "9" })]).toEqual(["clean", "crash"]);
    }),
    runs(200),
  );
});

test("a clock and a spinner are no progress, and a new word is", () => {
  const clock = fc
    .tuple(fc.nat(59), fc.nat(59), fc.constantFrom(..."⠋⠙✻✽·|/"))
    .chain(([a, b, spinner]) =>
      fc
        .constantFrom(`${b}s`, `${a}m ${b}s`, `${a}m${b}s`, `${a}.${b}s`, `${a}:${`${b}`.padStart(2, "0")}`)
        .map((time) => `${spinner} Working (${time})`),
    );
  fc.assert(
    fc.property(garbled, clock, clock, (lines, before, after) => {
      expect(masked([...lines, before])).toBe(masked([...lines, after]));
      expect(masked([...lines, "word", after])).not.toBe(masked([...lines, after]));
    }),
    runs(300),
  );
});

test("styles come off without changing the text, and only a dim hint at a prompt is dropped", () => {
  const styles = ["0", "", "1", "22", "38;5;2", "48;2;2;2;2", "38:5:2", "4:2", "1;32"].map((codes) => `\x1b[${codes}m`);
  const parts = fc.array(fc.tuple(fc.constantFrom(...styles, "\x1b]8;;http://a\x1b\\"), cells(["a", " ", "2m", ";"])));
  fc.assert(
    fc.property(parts, (parts) => {
      const plain = `x${parts.map(([, text]) => text).join("")}`;
      expect(withoutHints(`❯ x${parts.flat().join("")}`)).toBe(`❯ ${plain}`);
      expect(withoutHints(`❯ \x1b[2m${plain}\x1b[0m`)).toBe("❯ ");
    }),
    runs(500),
  );
});

const zone = fc.constantFrom(
  "UTC",
  "Europe/Rome",
  "America/New_York",
  "Asia/Kathmandu",
  "Australia/Lord_Howe",
  "America/Argentina/Buenos_Aires",
  "Etc/GMT+12",
);
const minuteMs = 60_000;
/** Half are in the days around a change to or from summer time. */
const moment = fc.oneof(
  fc.integer({ min: 29_000_000, max: 32_000_000 }).map((minutes) => minutes * minuteMs),
  fc
    .tuple(fc.constantFrom("2026-03-07", "2026-03-28", "2026-10-24", "2026-10-31", "2026-12-31"), fc.nat(3 * 1440))
    .map(([day, minutes]) => Date.parse(day) + minutes * minuteMs),
);

test("a reset time that a host states is read back as a moment with that clock time", () => {
  const date = fc.constantFrom(
    {},
    { month: "short", day: "numeric" },
    { month: "long", day: "numeric", year: "numeric" },
  );
  fc.assert(
    fc.property(
      moment,
      fc.integer({ min: 1, max: 22 * 60 }),
      zone,
      date,
      fc.boolean(),
      (now, minutes, timeZone, date, half) => {
        const format = { ...date, timeZone, hour: "numeric", minute: "2-digit", hourCycle: half ? "h12" : "h23" };
        const stated = (at?: number) =>
          new Intl.DateTimeFormat("en-US", format as object).format(at).replace(/\s/g, " ");
        const at = now + minutes * minuteMs;
        const read = resetTime(`Limit reached · resets ${stated(at)} (${timeZone})`, now);
        expect(read).toBeNumber();
        expect(stated(read)).toBe(stated(at));
        // An hour comes twice when summer time ends.
        expect(Math.abs((read as number) - at)).toBeLessThanOrEqual(60 * minuteMs);
      },
    ),
    runs(400),
  );
});

test("a delay is the sum of its parts, and any other text states a real moment or none", () => {
  fc.assert(
    fc.property(
      fc.nat(99),
      fc.nat(99),
      fc.constantFrom("%h %m", "%h%m", "% hours and % minutes", "% hr, % min"),
      (h, m, form) => {
        const text = `try again in ${form.replace("%", `${h}`).replace("%", `${m + 1}`)}.`;
        expect(resetTime(text, 5)).toBe(5 + (h * 60 + m + 1) * minuteMs);
      },
    ),
    runs(200),
  );
  const tokens = [
    "in ",
    "at ",
    "Feb 31 ",
    "Jan 5th, ",
    "2027 ",
    "0",
    "9",
    "13",
    ":",
    ":30",
    ":99",
    "pm",
    " ",
    "s",
    "h",
    ".",
    "9".repeat(120),
    " (Europe/Rome)",
    " (No/Where)",
  ];
  fc.assert(
    fc.property(textOf(tokens, 6), (text) => {
      const read = resetTime(`resets ${text}`, 1e12);
      if (read !== undefined) expect(new Date(read).getTime()).not.toBeNaN();
    }),
    { ...runs(2000), examples: [[`in ${"9".repeat(120)}s`], [`in ${"9".repeat(20)}h`]] },
  );
});

test("a time on a 24-hour clock keeps its zone", () => {
  expect(resetTime("resets 19:00 (America/New_York)", Date.parse("2026-01-01"))).toBe(Date.parse("2026-01-02"));
});

test("a spinner right after a clock is masked too", () => {
  expect(masked(["(3s | working"])).toBe(masked(["(4s / working"]));
});

test.each(["13pm", "9:99", "Feb 31 9pm", "Jan 0 9pm"])("%j is no time", (text) => {
  expect(resetTime(`resets ${text}`, 1e12)).toBeUndefined();
});

test("no title or command moves a field of tmux's listing", () => {
  const text = textOf(["\n", ".\n", "<", ">", "\t", "%1", " "]);
  const mark = "<0123456789ab>";
  fc.assert(
    fc.property(fc.array(fc.record({ title: text, startCommand: text })), (panes) => {
      const rows = panes.map(({ title, startCommand }, index) => {
        const fields: Record<string, string> = { pane_title: title, pane_start_command: startCommand };
        return `${rowFormat(paneFormats, mark).replace(/#\{(\w+)\}/g, (_, name) => fields[name] ?? index)}\n`;
      });
      const expected = panes.map((pane, index) => ({ ...pane, pid: index, cursor: { x: index, y: index } }));
      expect(serverFrom(rows.join(""), "", mark).panes).toMatchObject(expected);
    }),
    runs(300),
  );
});
