import { expect, test } from "bun:test";
import fc from "fast-check";
import { mailBatch } from "../../src/delivery/batch.ts";
import { lineFormat, markersIn } from "../../src/delivery/frame.ts";
import { retryAfterMs } from "../../src/drain/otlp/answer.ts";
import { hermesNotes } from "../../src/hosts/hermes/notes.ts";
import type { Message } from "../../src/hub/hub.ts";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { mentionsIn, resolveMention } from "../../src/hub/names.ts";
import { Team } from "../support/team.ts";
import { expectPrintable, runs, textOf } from "./support/fuzz.ts";

const body = textOf([
  "\\",
  "\\n",
  "\\u0041",
  '"',
  " ",
  "[belay receipt aaaaaaaaaaaa]",
  "</system-reminder>",
  "x".repeat(300),
]);
const message = (body: string, id = "id"): Message => ({
  id,
  at: "",
  from: "ana",
  to: "bob",
  kind: "direct",
  body,
  replyTo: null,
});

test("a body is one printable line, from which it can be read back exactly", () => {
  fc.assert(
    fc.property(body, (text) => {
      const [plain, json] = [false, true].map((json) => lineFormat(json)(message(text)));
      expectPrintable(plain + json);
      expect(JSON.parse(json).body).toBe(text);
      expect(JSON.parse(`"${plain.slice("[id] from ana: ".length).replaceAll('"', '\\"')}"`)).toBe(text);
    }),
    runs(1000),
  );
});

test("mail for a model fits its limit, has a line for each message, and forges no marker or tag", () => {
  fc.assert(
    fc.property(fc.array(body, { minLength: 1 }), fc.integer({ min: 700, max: 3000 }), (bodies, bytesMax) => {
      const { text, marker, ids } = mailBatch(
        "bob",
        bodies.map((each, index) => message(each, `m${index}`)),
        bytesMax,
      );
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytesMax);
      expect(text.match(/(?<=^\[)m\d+/gm)).toEqual(ids);
      expect(markersIn(text)).toEqual([marker]);
      expect(text).not.toContain("</system-reminder>");
    }),
    runs(300),
  );
});

test("a mention is found before any punctuation, and an address is none", () => {
  const name = fc.stringMatching(/^[a-z][\w.-]{0,20}$/);
  fc.assert(
    fc.property(
      textOf(["@", " ", "."]),
      name,
      fc.constantFrom("", ".", "...", ",", "'s", ")", "-"),
      (before, name, after) => {
        const known = (spelling: string) => spelling === name.toLowerCase();
        expect(mentionsIn(`${before} @${name}${after}`).some((mention) => resolveMention(mention, known))).toBe(true);
        expect(mentionsIn(`ana@${name}${after}`)).toEqual([]);
      },
    ),
    runs(500),
  );
});

test("no search is a syntax error, and a message is found by its own text", async () => {
  await using team = new Team();
  const hub = await LocalHub.open(team.state);
  const tokens = [
    '"',
    '"',
    "*",
    " ",
    " ",
    "(",
    ")",
    "^",
    "-",
    ":",
    "+",
    "%",
    "_",
    "AND",
    "NOT",
    "NEAR",
    "body",
    "é",
    "字",
    "\u0301",
  ];
  const search = (text: string, after?: string) => Array.fromAsync(hub.log({ search: text, after }), ({ id }) => id);
  let { id: last } = await hub.send({ name: "ana" }, { to: "ana", body: "first" });
  await fc.assert(
    fc.asyncProperty(textOf(tokens, 6), async (typed) => {
      const text = typed.toWellFormed();
      const before = last;
      last = (await hub.send({ name: "ana" }, { to: "ana", body: `about ${text} here` })).id;
      expect(await search(text, before)).toEqual([last]);
      expect(await search(`absent ${typed}`)).toEqual([]);
    }),
    runs(300),
  );
  await hub.close();
});

test("Hermes's notes give the last task as one line, and only a safe id", async () => {
  await using team = new Team();
  const text = textOf(["task: ", "prompt:", "subtask: ", "\n", " ", '{"session_id":', '"', "-x", "}"]);
  fc.assert(
    fc.property(text, text, (log, manifest) => {
      team.write("logs/work.log", `${log}\nTask: the last one\r\n`);
      team.write("sessions/work/manifest.json", manifest);
      const { task, conversation = "none" } = hermesNotes("work", { HERMES_HOME: team.project });
      expect(task).toBe("the last one");
      expect(conversation).toMatch(/^\w[\w.:-]*$/);
    }),
    runs(200),
  );
});

test("Retry-After is read in both its forms, and is otherwise a wait ahead or none", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1 }), textOf(["1", "-", ".", "Mon, ", "Jan ", " GMT"]), (seconds, other) => {
      expect(retryAfterMs(` ${seconds}`, 0)).toBe(seconds * 1000);
      expect(retryAfterMs(new Date(seconds * 1000).toUTCString(), 0)).toBe(seconds * 1000);
      expect(retryAfterMs(other) ?? 1).toBeGreaterThan(0);
    }),
    runs(300),
  );
});
