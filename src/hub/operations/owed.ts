import * as v from "valibot";
import { finalCharactersMax, labelCharactersMax } from "../limits.ts";
import { viewerOf } from "../local/visible.ts";
import { Name } from "../names.ts";
import { operation } from "../operation.ts";
import type { Owed } from "../owed/owed.ts";
import { described } from "../shapes.ts";
import { mayBeOwed } from "../tasks/glance.ts";

const Text = (charactersMax: number) => v.pipe(v.string(), v.maxLength(charactersMax));

export const owed = operation({
  route: "GET /v1/owed",
  summary: "Unclosed tasks, and the questions that a send is waiting on, each with who owes it",
  who: "anyone",
  input: () => ({ name: v.optional(described(Name, "Only what this name asked for or owes")) }),
  output: () =>
    v.looseObject({
      owed: v.array(
        v.object({
          id: v.string(),
          kind: v.picklist(["task", "question"]),
          from: v.string(),
          to: v.string(),
          owner: v.nullable(v.string()),
          state: v.picklist(["blocked", "open", "taken"]),
          after: v.array(v.string()),
          text: v.string(),
          awaited: v.boolean(),
        }),
      ),
    }),
  async run(call, { name }) {
    if (!mayBeOwed(call.hub.db)) return { owed: [] };
    const all = (await import("../owed/owed.ts")).listOwed(call.hub, { name, viewer: viewerOf(call) });
    return { owed: all.map(({ mail, hops, seq, orFinal, ...shown }): Owed => shown) };
  },
});

export const endTurn = operation({
  route: "POST /v1/me/turn-end",
  summary: "Say that your turn is ending. If you owe something you get one reminder, and after that its asker is told",
  who: "member",
  input: () => ({
    final: v.optional(described(Text(finalCharactersMax), "Your last words, for the asker")),
    belay: v.optional(described(Text(labelCharactersMax), "How you run Belay, for the reminder's commands")),
  }),
  output: () => v.looseObject({ reminded: v.boolean() }),
  run: async ({ hub, me }, input) => ({
    reminded: mayBeOwed(hub.db) && (await (await import("../owed/remind.ts")).endTurn(hub, me, input)),
  }),
});

export const obstacle = operation({
  route: "POST /v1/me/obstacle",
  summary: "Tell those who asked for your tasks what stops you, once for each key",
  who: "member",
  input: () => ({
    key: Text(100),
    text: described(Text(400), 'What follows your name, such as "was stopped"'),
    gone: described(v.boolean(), "You are not coming back, so a room's task is open again"),
  }),
  run: async ({ hub, me }, input) => (await import("../owed/obstacles.ts")).tellAskers(hub, me.name, input),
});
