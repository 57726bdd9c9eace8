import type { Activity } from "../../../src/hub/hub.ts";
import { Site } from "./support.ts";

const minuteMs = 60_000;

const agents: [name: string, activity: Activity, minutes: number, listening: boolean][] = [
  ["backend", { host: "claude", state: "working" }, 4, true],
  ["frontend", { host: "codex", state: "working" }, 11, true],
  ["reviewer", { host: "gemini", state: "idle" }, 6, true],
  ["tester", { host: "opencode", state: "stuck", reason: "frozen for 2 checks" }, 12, true],
  ["release", { host: "claude", state: "waiting", reason: "waiting for a person: a prompt" }, 3, true],
  ["docs", { host: "hermes", state: "idle" }, 38, false],
];

/** A made-up team in the middle of its work. */
export async function busySite(): Promise<Site> {
  const site = await Site.start({
    dev: ["lead", "backend", "frontend", "reviewer", "tester"],
    infra: ["lead", "backend", "release"],
    releases: ["lead", "release", "docs"],
  });
  const { hub } = site;
  const post = async (minutes: number, from: string, to: string, body: string, replyTo?: string, missed?: string) => {
    const { id, receipts } = await site.send(from, to, body, { replyTo });
    await hub.db.write(() =>
      hub.db.run("UPDATE messages SET at = ? WHERE id = ?", Date.now() - minutes * minuteMs, id),
    );
    for (const { name } of receipts) if (name !== missed) await hub.ack({ name }, [id]);
    return id;
  };

  await post(52, "reviewer", "lead", "The auth branch is ready for you whenever.");
  await post(41, "lead", "dev", "Today: cursor paging for /orders, then cut 2.4. Keep the old page parameter working.");
  const plan = await post(
    36,
    "backend",
    "dev",
    'Paging is on `orders-cursor`. The response gains one field:\n```\n{ "orders": [...], "next": "b3JkXzkxMg" }\n```',
  );
  await post(33, "frontend", "dev", "Is `next` null on the last page, or left out?", plan);
  await post(32, "backend", "dev", "Null. @reviewer it is ready to read.", plan);
  await post(25, "release", "releases", "Draft notes for 2.4 are in CHANGELOG.md.", undefined, "docs");
  await post(
    19,
    "reviewer",
    "dev",
    "One problem: two orders in one millisecond can be skipped. Sort by (created, id).",
  );
  await post(
    9,
    "backend",
    "dev",
    "Fixed, with a test for ties. @tester please run the full suite.",
    undefined,
    "tester",
  );
  await post(8, "release", "infra", "Staging is on 2.4.0-rc.2.", undefined, "lead");
  await post(7, "backend", "infra", "The new index took 40 s there.", undefined, "lead");
  await post(5, "frontend", "lead", "Endless scroll, or a Load more button? I lean to the button.", undefined, "lead");
  await post(
    2,
    "frontend",
    "dev",
    "The order list now uses the cursor. Empty and last pages both checked.",
    undefined,
    "tester",
  );

  for (const [name, activity, minutes, listening] of agents) {
    await hub.report({ name }, activity);
    await hub.db.write(() =>
      hub.db.run("UPDATE names SET state_at = ? WHERE name = ?", Date.now() - minutes * minuteMs, name),
    );
    if (listening) await hub.read({ name }, { stream: { key: name, instance: null } });
  }
  return site;
}
