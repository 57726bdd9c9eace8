import * as v from "valibot";
import { Name } from "../../hub/names.ts";
import { operation } from "../../hub/operation.ts";
import { described, Label, listOf } from "../../hub/shapes.ts";
import { findHolds, findReleases, holdCharactersMax, holdsPerNameMax } from "./holds.ts";

/** A repeat would tell someone twice. */
const onceMs = 10_000;

const Digest = () => v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/), v.description("The MD5 of a folder's real path"));

const isPlain = (path: string) => path === "." || path.split("/").every((part) => !/^\.{0,2}$/.test(part));

const Paths = () =>
  v.pipe(
    v.array(
      v.pipe(
        v.string(),
        v.maxLength(holdCharactersMax),
        v.check(isPlain, 'expected a path from the top of the worktree, or "." for all of it'),
      ),
    ),
    v.maxLength(holdsPerNameMax),
  );

const Holds = () =>
  v.array(
    v.looseObject({
      name: v.string(),
      project: v.string(),
      worktree: v.string(),
      path: v.string(),
      task: v.nullable(v.string()),
      since: described(v.number(), "Milliseconds since the epoch"),
      dead: v.boolean(),
    }),
  );

export const holds = operation({
  route: "POST /v1/holds/find",
  summary: "The files and folders that members hold: all of them, or those on exactly these paths",
  who: "anyone",
  input: () => ({ paths: v.optional(listOf(Label())) }),
  output: () => v.looseObject({ holds: Holds() }),
  threadFromBytes: 0,
  run: async ({ hub }, { paths }) => ({ holds: findHolds(hub.db, paths) }),
});

export const hold = operation({
  route: "POST /v1/holds",
  summary: "Keep files or folders for yourself: all of them, or none",
  who: "member",
  input: () => ({
    project: Digest(),
    worktree: Digest(),
    paths: Paths(),
    task: v.optional(Label()),
    awaited: v.optional(listOf(Name), []),
  }),
  output: () => v.looseObject({ holds: Holds() }),
  threadFromBytes: 0,
  run: async ({ hub, me }, request) => ({ holds: await (await import("./holding.ts")).hold(hub, me, request) }),
});

export const release = operation({
  route: "POST /v1/holds/release",
  summary: "Free your holds and edits at or under these paths. A person frees everyone's",
  who: "member",
  input: () => ({
    worktree: Digest(),
    paths: Paths(),
    at: v.pipe(v.number(), v.safeInteger()),
    editors: v.optional(listOf(Name), []),
  }),
  output: () => v.looseObject({ released: Holds(), person: v.boolean() }),
  threadFromBytes: 0,
  onceMs,
  run: async ({ hub, me }, request) => (await import("./holding.ts")).release(hub, me, request),
});

export const releases = operation({
  route: "GET /v1/holds/releases",
  summary: "For hooks: the paths that were released, and when",
  who: "anyone",
  output: () =>
    v.looseObject({
      releases: v.array(
        v.looseObject({ name: v.nullable(v.string()), worktree: v.string(), path: v.string(), at: v.number() }),
      ),
    }),
  threadFromBytes: 0,
  run: async ({ hub }) => ({ releases: findReleases(hub.db) }),
});

export const crossed = operation({
  route: "POST /v1/holds/crossed",
  summary: "For hooks: tell an agent, without waking it, that you have gone ahead on files that it has edited",
  who: "member",
  input: () => ({ to: Name, action: v.picklist(["edit", "discard"]), paths: listOf(Label()) }),
  onceMs,
  run: async ({ hub, me }, { to, action, paths }) =>
    (await import("./holding.ts")).tellCrossed(hub, me, to, action, paths),
});
