import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { hosts } from "../../src/hosts/hosts.ts";
import type { HostName } from "../../src/hosts/profile.ts";
import type { Reading } from "../../src/hosts/screen-profile.ts";
import { atEmptyShellPrompt, ending } from "../../src/pane/screen/ending.ts";
import { masked } from "../../src/pane/screen/mask.ts";
import { screenLines } from "../../src/pane/tmux/observe.ts";
import { PaneTeam, screen, screensFolder } from "../support/panes.ts";

/** By the part of a capture's name after its host. */
const meanings: Record<string, Reading["state"] | "clean" | "crash"> = {
  "api-error": "failed",
  unauthorized: "failed",
  disconnected: "failed",
  interrupted: "idle",
  denied: "idle",
  "tool-error": "idle",
  retrying: "limited",
  fresh: "idle",
  idle: "idle",
  resumed: "idle",
  "socket-message": "idle",
  ratelimit: "limited",
  "ratelimit-final": "limited",
  "usage-limit": "limited",
  ...{
    "working-1": "working",
    "working-2": "working",
    permission: "waiting",
    question: "waiting",
    menu: "waiting",
    exited: "clean",
    killed: "crash",
  },
};

const titles = new Map(
  readFileSync(`${screensFolder}/panes.tsv`, "utf8")
    .split("\n")
    .map((line) => line.split("\t"))
    .map(([name, , title]) => [name, title ?? ""]),
);

const captures = readdirSync(screensFolder)
  .filter((file) => file.endsWith(".txt"))
  .map((file) => {
    const [, host, moment] = /^(\w+)-(.+)\.txt$/.exec(file) as string[];
    return { name: `${host}-${moment}`, host: host as HostName, meaning: meanings[moment as string] };
  });

const widths: Record<string, (line: string) => string[]> = {
  "as captured": (line) => [line],
  "cut at 80 columns": (line) => [line.slice(0, 80)],
  "wrapped at 80 columns": (line) => line.match(/.{1,80}/gu) ?? [""],
};

for (const [width, fit] of Object.entries(widths)) {
  test.each(captures)(`$name is $meaning, ${width}`, ({ name, host, meaning }) => {
    const lines = screenLines(screen(name).split("\n").flatMap(fit).join("\n"));
    const { read, goodbye, ownStatus } = hosts[host].screen;
    if (meaning === "clean" || meaning === "crash") {
      const cursor = { x: 2, y: lines.findLastIndex((line) => line.startsWith("$")) };
      const pane = { lines, cursor, exit: undefined, alternateScreen: false };
      const { how } = ending({ pane, status: "wrapper", goodbye, untouched: false, midTurn: false });
      expect([how, atEmptyShellPrompt(pane, false)]).toEqual([meaning, true]);
      expect(read(lines).prompt).not.toBe("empty");
      return;
    }
    const { state, prompt } = read(lines);
    expect([state, prompt]).toEqual([meaning, meaning === "waiting" ? undefined : "empty"]);
    const said = ownStatus?.({ title: titles.get(name) ?? "", processes: [] }).state;
    if (said && meaning !== "limited") expect<unknown>(said).toBe(meaning === "failed" ? "idle" : meaning);
  });
}

test.each([120, 80])("every live capture gets its status in a real pane of %i columns", async (columns) => {
  await using team = new PaneTeam();
  const statuses = { idle: "IDLE", limited: "LIMITED", waiting: "WAITING", working: "OK" } as Record<string, string>;
  const wanted: Record<string, string> = {};
  const session = "screens";
  await team.window("cat", session, columns);
  await team.tmux("set-option", "-g", "default-size", `${columns}x40`);
  // A stand-in that only has the name is not Pi.
  const live = captures.filter(({ host, meaning = "" }) => statuses[meaning] && host !== "pi");
  for (const { name, host, meaning = "" } of live) {
    const { pane } = await team.agent(host, screen(name), { session, name });
    await team.tmux("select-pane", "-t", pane, "-T", titles.get(name) ?? "");
    expect(await team.format(pane, "#{pane_width}")).toBe(String(columns));
    wanted[name] = statuses[meaning] as string;
  }
  const results = Object.values(await team.check(1, "--dry-run")).filter(({ name }) => name);
  expect(Object.fromEntries(results.map(({ name, status }) => [name, status]))).toEqual(wanted);
});

const read = (host: HostName, text: string) => hosts[host].screen.read(screenLines(text));

test("what is typed in a prompt is a draft", () => {
  const drafts: [HostName, string | RegExp, string][] = [
    ["claude", /❯\s\n/, "❯ \n  a second line\n"],
    ["codex", "Ask Codex to do anything", "fix it"],
    ["gemini", "  Type your message or @path/to/file", "fix it"],
    ["opencode", "  ┃\n  ┃\n  ┃  Build", "  ┃  fix it\n  ┃\n  ┃  Build"],
  ];
  for (const [host, empty, typed] of drafts) {
    expect([host, read(host, screen(`${host}-idle`).replace(empty, typed))]).toEqual([
      host,
      { state: "idle", prompt: "draft" },
    ]);
  }
});

test("words in a reply are not the host's own", () => {
  const reply =
    "Rate limit exceeded (429), retrying in 3s. Do you want to proceed?\n  ❯ 1. Yes\n  2. No\n  (esc to interrupt)";
  for (const host of ["claude", "codex", "gemini", "opencode"] as const) {
    const text = screen(`${host}-idle`).replace(/(?<=mock reply )(3|56|131|108)\n/, `${reply}\n`);
    expect([host, text.includes(reply), read(host, text).state]).toEqual([host, true, "idle"]);
  }
});

test.each(captures.filter(({ host, meaning }) => host === "gemini" && meaning !== "clean"))(
  "$name is $meaning without true colour, where its prompt has no border",
  ({ name, meaning }) => {
    for (const border of ["", "\n"]) {
      expect<unknown>(read("gemini", screen(name).replace(/^[▄▀]+\n/gm, border)).state).toBe(meaning);
    }
  },
);

test.each([
  ["claude-unauthorized", "Please run /login · API Error: 401 Invalid API key"],
  ["claude-disconnected", "API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)"],
  [
    "codex-unauthorized",
    "unexpected status 401 Unauthorized: Invalid API key, url: http://127.0.0.1:38679/v1/responses",
  ],
  [
    "gemini-unauthorized",
    '[API Error: {"type":"error","error":{"type":"api_error","code":401,"message":"Invalid API key"}}]',
  ],
  ["opencode-unauthorized", "Invalid API key"],
])("%s gives its cause", (name, detail) => {
  expect(read(name.split("-")[0] as HostName, screen(name))).toEqual({ state: "failed", prompt: "empty", detail });
});

test.each([
  [
    "claude",
    "∷ API Error: 400 Internal server error (mock)",
    "● API Error: 401 is what it gave. Please run /login",
    "idle",
  ],
  [
    "claude",
    "∷ API Error: 400 Internal server error (mock)",
    "● Bash(curl)\n  ⎿  API Error: 401 · Please run /login",
    "idle",
  ],
  ["claude", "400 Internal server error (mock)", "Request was aborted.", "idle"],
  [
    "claude",
    "\n∷ API Error: 400 Internal server error (mock)",
    "  ⎿  Context limit reached · /compact or /clear to continue",
    "failed",
  ],
  ["codex", /■ \{.*/, "■ stream disconnected before completion: error sending request", "failed"],
  ["codex", /■ \{.*/, "• It said:\n  ■ unexpected status 401 Unauthorized", "idle"],
  ["codex", /■ \{.*/, "■ '/new' is disabled while a task is in progress.", "idle"],
  ["gemini", /✕ .*/, "✕ Unknown command: /nosuch", "idle"],
  ["gemini", /✕ .*/, "✦ It said:\n  ✕ [API Error: 401]", "idle"],
] as const)("%s with %p replaced by %j is %s", (host, old, text, state) => {
  const changed = screen(`${host}-api-error`).replace(old, text);
  expect([changed.includes(text), read(host, changed).state]).toEqual([true, state]);
});

test("OpenCode's prompt that got no answer is no error", () => {
  expect(
    read("opencode", screen("opencode-unauthorized").replace(/ {2}┃\n {2}┃ {2}Invalid API key\n {2}┃\n\n/, "")).state,
  ).toBe("idle");
});

test("a limit is retrying only while its turn is open", () => {
  const limited = captures.filter(({ meaning }) => meaning === "limited");
  const retrying = limited.filter(({ name, host }) => read(host, screen(name)).retrying).map(({ name }) => name);
  expect(retrying.sort()).toEqual([
    "claude-ratelimit",
    "codex-retrying",
    "gemini-ratelimit",
    "opencode-ratelimit",
    "pi-ratelimit",
  ]);
});

test("Claude's countdown to a retry is a limit", () => {
  const detail = "Waiting for API response · will retry in 1m 50s · check your network";
  const text = screen("claude-ratelimit").replace(/API error · retrying.*/, detail);
  expect(read("claude", text)).toEqual({ state: "limited", prompt: "empty", detail, retrying: true });
});

test.each([9, 20])("Claude is read above a status line of %i rows, and not above as many from a shell", (rows) => {
  const withRows = (name: string, row: string) => read("claude", screen(name).trimEnd() + `\n${row}`.repeat(rows));
  expect(withRows("claude-idle", "  main · 12% of context")).toEqual({ state: "idle", prompt: "empty" });
  expect(withRows("claude-working-1", "  main · 12% of context").state).toBe("working");
  expect(withRows("claude-idle", "a file").state).toBe("unknown");
});

test("Claude is working by its spinner alone", () => {
  expect(read("claude", screen("claude-working-1").replace(" · esc to interrupt", "")).state).toBe("working");
});

test.each([
  ["hermes", "⚕ model │ 3m\n───────\n❯\n───────", "idle"],
  ["hermes", "❯ old prompt\nreply\n⚕ ❯ type a message + Enter to interrupt", "working"],
  ["hermes", "───────\n❯\n───────\n ☤ model │ 3m", "idle"],
  ["hermes", "───────\n☤ ❯ type to redirect this turn\n───────\n ☤ model │ 3m", "working"],
  ["hermes", "╭─ ⚙ Model Picker ─╮\n│ a model │\n╰──╯\n ☤ model │ 3m\n───────\n❯\n───────", "waiting"],
  ["hermes", "⚠ ❯", "waiting"],
  ["hermes", "? ❯", "waiting"],
  ["hermes", "✎ ❯", "waiting"],
  ["hermes", "⏱️ Rate limited. Waiting 30s\n⚕ ❯", "limited"],
  ["hermes", "❌ Non-retryable error (HTTP 401): invalid key\n───────\n❯\n───────", "failed"],
  ["hermes", "╭─ Hermes ─╮\n❌ API failed after 3 tries\n╰──╯\n───────\n❯\n───────", "idle"],
  ["grok", "  Turn failed in 2s: 401 Unauthorized\n  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯", "failed"],
  ["grok", "  Turn failed: 429 Too Many Requests\n  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯", "limited"],
  ["grok", "  Turn failed: so it said\n  Worked for 2s\n  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯", "idle"],
  ["hermes", "❯ old prompt\nTraceback", "unknown"],
  ["grok", "Do you trust the contents of this directory?\n  Yes, proceed  y\n  No, quit  n", "waiting"],
  ["grok", `  ┃  Retry failed: rate_limit_error\n${"    █\n".repeat(20)}  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯`, "limited"],
  ["grok", "  Worked for 12s\n  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯\n  Shift+Tab:mode", "idle"],
  ["grok", "  ⠧ Responding… 0.7s [stop]\n  ╭────╮\n  │ ❯  │\n  ╰── Grok ─╯\n  Esc:cancel", "working"],
  ["grok", "  ┃ 1 (●) Yes, proceed\n  ┃ 2 (○) No, reject\n  Ctrl+c:cancel", "waiting"],
] as const)("%s showing %j is %s", (host, text, state) => {
  expect(read(host, text).state).toBe(state);
});

test("spinners and clocks are masked, and new words and token counts are not", () => {
  const mask = (host: HostName, text: string) => masked(screenLines(text), hosts[host].screen.noise);
  for (const host of ["codex", "gemini"] as const) {
    expect(mask(host, screen(`${host}-working-1`))).toBe(mask(host, screen(`${host}-working-2`)));
  }
  expect(mask("opencode", "⬝⬝■■ esc interrupt")).toBe(mask("opencode", "■■■⬝ esc interrupt"));
  const monitors = screen("grok-idle");
  expect(mask("grok", monitors.replace("⸬", "⁙").replace("◎", "◉"))).toBe(mask("grok", monitors));
  expect(mask("hermes", "⚕ model │ 59s\n⚕ ❯")).toBe(mask("hermes", "⚕ model │ 1h 2m\n⚕ ❯"));
  expect(mask("claude", "· Musing… (9s · ↓ 5 tokens)")).toBe(mask("claude", "✻ Baking… (1m 3s · ↓ 5 tokens)"));
  expect(mask("claude", "· Musing… (9s · ↓ 5 tokens)")).not.toBe(mask("claude", "· Musing… (9s · ↓ 6 tokens)"));
  expect(mask("claude", screen("claude-working-1"))).not.toBe(mask("claude", screen("claude-working-2")));
});
