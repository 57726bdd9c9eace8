import * as v from "valibot";
import { Name } from "../../hub/names.ts";
import { operation } from "../../hub/operation.ts";
import { described, Label, Time } from "../../hub/shapes.ts";
import { roles } from "../../transcript/entries.ts";
import { firstCursor, Limit, usualLimit } from "../../transcript/read.ts";
import { transcriptOf } from "./find.ts";

export const transcript = operation({
  route: "GET /v1/members/:name/transcript",
  summary: "An agent's conversation, oldest first, if it runs or ran on the hub's machine",
  who: "operator",
  input: () => ({
    name: Name,
    limit: v.optional(described(Limit, `Only the newest so many; by default ${usualLimit}`)),
    search: v.optional(Label()),
    after: v.optional(
      described(Label(), `An answer's cursor, for all that is new. With "${firstCursor}", it need not have begun`),
    ),
  }),
  output: () =>
    v.looseObject({
      entries: v.array(
        v.looseObject({
          at: v.nullable(Time()),
          role: v.picklist(roles),
          text: v.string(),
          tool: v.nullable(v.string()),
        }),
      ),
      cursor: v.string(),
    }),
  threadFromBytes: 0,
  run: ({ hub }, { name, ...query }) => transcriptOf(hub, name, query),
});
