import { type Context, Hono } from "hono";
import * as v from "valibot";
import type { Actor } from "../../hub/hub.ts";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { requireName } from "../../hub/local/names.ts";
import { Name } from "../../hub/names.ts";
import { wallMs } from "../../time.ts";
import { parseInput, readQuery } from "../api/input.ts";
import { progress, stretch } from "./history.ts";
import { Mailbox } from "./mailbox.ts";
import { shown } from "./preview.ts";
import type { Overview } from "./shapes.ts";
import { colleagues, needs } from "./status.ts";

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

const headers = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** The page's own reads, none of which marks anything. Mount them behind authentication. */
export function pageViews(hub: LocalHub, me: (context: Context) => Actor & { operator?: boolean }) {
  const { db } = hub;
  const mailboxes = new Map<number, Mailbox>();

  async function overview(name: string): Promise<Overview> {
    const member = requireName(db, name, "member");
    const mailbox = mailboxes.get(member.id) ?? new Mailbox(db, member);
    mailboxes.set(member.id, mailbox);
    const mail = db.snapshot(() => mailbox.read());
    const members = colleagues(await hub.who());
    const now = new Date(wallMs());
    const rooms = await hub.rooms();
    return { ...mail, me: member.name, now: now.toJSON(), members, rooms, needs: needs(members, mail.needs, +now) };
  }

  const view =
    (read: (viewer: string | undefined, context: Context) => Promise<unknown>) => async (context: Context) => {
      const { name, operator } = me(context);
      return Response.json(await read(operator ? undefined : name, context), { headers });
    };

  return new Hono()
    .get(
      "/overview",
      view((_, context) => overview(me(context).name)),
    )
    .get(
      "/messages",
      view((viewer, context) => stretch(db, viewer, parseInput(ViewQuery, readQuery(context)))),
    )
    .get(
      "/progress",
      view((viewer, context) => progress(db, viewer, parseInput(PlacesQuery, readQuery(context)).seqs)),
    )
    .get(
      "/bodies/:id",
      view(async (visibleTo, { req }) => shown((await hub.show(req.param("id") ?? "", { visibleTo })).body)),
    );
}
