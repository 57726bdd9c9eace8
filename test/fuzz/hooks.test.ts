import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { quote } from "shlex";
import { markerText } from "../../src/delivery/frame.ts";
import { scanTranscript } from "../../src/delivery/receipts.ts";
import { isWork } from "../../src/hooks/work.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import { hostNames } from "../../src/hosts/profile.ts";
import { setUp } from "../support/stand-in.ts";
import { startTeam, Team } from "../support/team.ts";
import { runs, textOf } from "./support/fuzz.ts";
import { shellTokens } from "./support/samples.ts";

const keys = [
  ...["session_id", "sessionId", "cwd", "transcript_path", "source", "prompt", "tool_name", "toolName", "tool_input"],
  ...["toolInput", "command", "agent_id", "permission_mode", "notification_type", "error", "reason", "extra", "shown"],
  ...["user_message", "hookEventName", "__proto__"],
];
const words = ["", "s1", "..", "x".repeat(300), "compact", "rate_limit", "idle_prompt", "[belay receipt aaaaaaaaaaaa]"];
const key = fc.constantFrom(...keys);
const value = fc.oneof({ weight: 3, arbitrary: textOf(words, 2) }, fc.jsonValue({ maxDepth: 1 }));
const fields = fc.dictionary(key, fc.oneof({ weight: 4, arbitrary: value }, fc.dictionary(key, value)), { maxKeys: 5 });

test("a field of any type is read as text or as missing, by every host at every step", () => {
  fc.assert(
    fc.property(fc.constantFrom(...hostNames), fields, (host, json) => {
      const { events, read } = hosts[host].hooks;
      for (const step of Object.values(events)) {
        const { session, cwd, transcript, prompt, shown, tool, command } = read(step, json);
        const texts = [session, cwd, transcript, prompt, shown, tool, command];
        expect(texts.filter((text) => text !== undefined && (typeof text !== "string" || text === ""))).toEqual([]);
      }
    }),
    runs(1000),
  );
});

test.each([...hostNames])("no input to a hook breaks %s or loses its mail", async (host) => {
  const name = `project-${host}`;
  await using team = await startTeam([name]);
  setUp(team, [host]);
  const { events } = hosts[host].hooks;
  const usual = { session_id: "s1", cwd: team.project };
  // A path in the input is only ever one in the scratch folder.
  const confined = (json: Record<string, unknown>) => {
    const paths = ["cwd", "transcript_path"].filter((key) => typeof json[key] === "string");
    const inside = paths.map((key) => [key, `${team.project}/${(json[key] as string).replaceAll("..", ".")}`]);
    return JSON.stringify({ ...usual, ...json, ...Object.fromEntries(inside) });
  };
  const whole = fields.map(confined);
  const input = fc.oneof(
    { weight: 6, arbitrary: whole },
    fc.tuple(whole, fc.nat(80)).map(([text, end]) => text.slice(0, end)),
    fc.constantFrom("", "null", "[]", "[".repeat(100_000), `\ufeff${JSON.stringify(usual)}\r\n`),
    fc.uint8Array(),
  );
  const event = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...Object.keys(events)) },
    fc.constantFrom("constructor", "--x", ""),
  );
  let printed = "";
  const sent: string[] = [];
  for (const [index, [typed, text]] of fc.sample(fc.tuple(event, input), runs(25)).entries()) {
    if (index % 5 === 0) sent.push((await team.send("ana", name, "hello")).id);
    const { code, stdout, stderr, json } = await team.belay(["hook", host, typed], { input: text });
    const call = `${typed} < ${Bun.inspect(text).slice(0, 2000)}`;
    expect(code, call).toBe(0);
    expect(json.length, call).toBe(stdout ? 1 : 0);
    expect(stderr, call).toMatch(/^$|^belay: error: .*(hook's input|not a session id|has no event|unknown flag)/);
    printed += stdout;
  }
  printed += (await team.ok(["inbox", "--as", name])).stdout;
  expect(sent.filter((id) => !printed.includes(id))).toEqual([]);
});

test("a send is no work whatever it says and however that is quoted, and a command after it always is", () => {
  const body = textOf([...shellTokens, "make", "\nEOF is near"]);
  const here = (text: string) => (text.split("\n").some((line) => line.trim() === "END") ? "" : text);
  const sends = fc.oneof(
    body.map((text) => `belay send bob ${quote(text.replaceAll("<<", "< <"))}`),
    body.map((text) => `belay send bob "${text.replaceAll("<<", "< <").replace(/["\\$`]/g, "\\$&")}"`),
    body.map((text) => `belay send bob <<'END'\n${here(text)}\nEND`),
    body.map((text) => `belay send bob "$(cat <<'END'\n${here(text)}\nEND\n)"`),
    fc.constantFrom("belay send bob <<END\nEND", "belay send bob <<\\END\nmake\nEND", "belay send bob <<< END"),
  );
  fc.assert(
    fc.property(sends, (command) => {
      expect([isWork({ command }), isWork({ command: `${command}\nmake\nEND` })]).toEqual([false, true]);
    }),
    runs(1000),
  );
});

test("a transcript gives exactly its markers, however it is cut as it grows", async () => {
  await using team = new Team();
  const noise = fc.oneof(
    { weight: 30, arbitrary: textOf(["[belay receipt ", "[belay receipt short]", "\n", '{"a":"', " "], 5) },
    fc.integer({ min: -30, max: 30 }).map((off) => "x".repeat(1024 * 1024 + off)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(noise, { maxLength: 6 }), fc.array(fc.nat(), { maxLength: 4 }), async (noises, cuts) => {
      const markers = noises.map((_, index) => String(index).padStart(12, "m"));
      const bytes = Buffer.from(noises.map((text, index) => text + markerText(markers[index])).join(""));
      const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
      const file = team.write("transcript", "");
      const found = new Set<string>();
      let from = 0;
      for (const [index, end] of ends.entries()) {
        appendFileSync(file, bytes.subarray(ends[index - 1] ?? 0, end));
        const scan = await scanTranscript({ host: "codex", transcript: file, scanned: from });
        for (const marker of scan.markers) found.add(marker);
        expect(scan.scanned).toBeWithin(from, end + 1);
        from = scan.scanned;
      }
      expect([...found]).toEqual(markers);
    }),
    runs(200),
  );
});
