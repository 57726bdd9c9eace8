import { type Context, Hono } from "hono";
import * as v from "valibot";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { Name } from "../../hub/names.ts";
import { findTeammate } from "../../status/find.ts";
import { lookAtTeam } from "../../status/team.ts";
import { withTokens } from "../../status/tokens.ts";
import { listFiles } from "../../team/files/manage.ts";
import { parseInput, readQuery } from "../api/input.ts";
import { notAnOperator } from "../failures.ts";
import type { Caller } from "../tokens.ts";
import { progress, stretch } from "./history.ts";
import { unreadIds } from "./mailbox.ts";
import type { AgentDetails, Overview } from "./shapes.ts";
import { taskLines } from "./tasks.ts";

/** More messages than the page ever holds. */
const placesMax = 500;

const Place = v.pipe(v.string(), v.regex(/^\d{1,15}$/, "expected a whole number"), v.transform(Number));

const ViewQuery = v.object({
  name: v.optional(Name),
  thread: v.optional(v.string()),
  search: v.optional(v.string()),
  before: v.optional(Place),
  after: v.optional(Place),
});

const PlacesQuery = v.object({
  seqs: v.pipe(
    v.string(),
    v.transform((text) => text.split(",")),
    v.maxLength(placesMax),
    v.array(Place),
  ),
});

const UnreadQuery = v.object({ name: Name, through: Place });

const headers = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

async function agentDetails(hub: LocalHub, name: string): Promise<AgentDetails> {
  const [agent] = await withTokens([findTeammate(await lookAtTeam(hub), name)]);
  const { files } = await listFiles(hub, { name });
  return { tokens: agent?.tokens ?? null, files };
}

/** The page's own reads, none of which marks anything. Mount them behind authentication. */
export function pageViews(hub: LocalHub, overview: (me: Caller) => Promise<Overview>) {
  const { db } = hub;
  const app = new Hono<{ Bindings: { me: Caller } }>();
  const view = (path: string, read: (asked: { me: Caller; viewer?: string }, context: Context) => unknown) =>
    app.get(path, async (context) => {
      const { me } = context.env;
      return Response.json(await read({ me, viewer: me.operator ? undefined : me.name }, context), { headers });
    });
  const agentView = (path: string, read: (name: string) => unknown) =>
    view(path, ({ me }, context) => {
      if (!me.operator) throw notAnOperator(me.name);
      return read(parseInput(v.object({ name: Name }), readQuery(context)).name);
    });

  view("/overview", ({ me }) => overview(me));
  view("/messages", ({ viewer }, context) => stretch(db, viewer, parseInput(ViewQuery, readQuery(context))));
  view("/progress", ({ viewer }, context) => progress(db, viewer, parseInput(PlacesQuery, readQuery(context)).seqs));
  view(
    "/bodies/:id",
    async ({ viewer }, { req }) => (await hub.show(req.param("id") ?? "", { visibleTo: viewer })).body,
  );
  view("/unread", ({ me }, context) => unreadIds(db, me.member, parseInput(UnreadQuery, readQuery(context))));
  view("/tasks", ({ viewer }) => taskLines(hub, viewer));
  agentView("/agent", (name) => agentDetails(hub, name));
  agentView("/screen", async (name) => (await (await import("../../pane/named.ts")).peek(name)).screen);
  return app;
}
