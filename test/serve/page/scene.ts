import { appendFileSync } from "node:fs";
import { add, close } from "../../../src/hub/operations/tasks.ts";
import { claude, jsonLines } from "../../support/transcripts.ts";
import { waitFor } from "../../support/wait.ts";
import { askToRun, Site } from "./support.ts";

export const report = `## Paging is ready

The response gains one field, \`next\`. Two orders in **one millisecond** are no longer skipped:

| Orders | Before | After |
|---|--:|--:|
| 10,000 | 41 ms | 3 ms |
| 1,000,000 | 2,900 ms | 4 ms |

\`\`\`diff
-  ORDER BY created OFFSET $1
+  WHERE (created, id) > ($1, $2) ORDER BY created, id
\`\`\``;

const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });

/** A made-up team in the middle of its work. Every state comes from a hook. */
export async function busySite(): Promise<Site> {
  const site = await Site.start({ dev: ["lead", "backend", "frontend", "reviewer"], releases: ["release"] });
  const { hub, team } = site;
  const folder = `${team.home}/shop`;
  team.write(`${folder}/.git/HEAD`, "ref: refs/heads/orders-cursor\n");
  const backend = await site.agent("backend", "claude", folder);
  const frontend = await site.agent("frontend", "codex", folder);
  const reviewer = await site.agent("reviewer", "gemini", folder);
  const release = await site.agent("release", "claude", folder);
  await reviewer.fire("stop");
  await backend.fire("tool", bash("npm test -- orders"));
  await frontend.fire("tool", bash("npx playwright test order-list"));
  appendFileSync(
    backend.transcript,
    jsonLines([
      claude.user("Add cursor paging to /orders, and keep the old page parameter working."),
      claude.assistant(
        "m1",
        "I'll start with the query:\n```ts\nconst next = encode(rows.at(-1)?.id ?? null); // opaque\n```",
      ),
      claude.assistant("m2", { type: "tool_use", id: "t1", name: "Bash", input: { command: "npm test -- orders" } }),
    ]),
  );

  const task = (from: string, to: string, body: string, after?: string[]) =>
    hub.call(add, { to, body, after }, { name: from });
  const index = await task("lead", "backend", "Add an index on (created, id)");
  await hub.call(close, { id: index.id, how: "done", text: "It took 40 s on staging." }, { name: "backend" });
  const paging = await task("reviewer", "backend", "Cursor paging for /orders");
  await task("lead", "frontend", "Use the cursor in the order list");
  await task("lead", "release", "Cut 2.4", [paging.id]);
  await task("lead", "releases", "Write the release notes");
  await site.send("lead", "dev", "Today: cursor paging for /orders, then cut 2.4.");
  const { id } = await site.send("backend", "dev", report);
  await site.send("frontend", "dev", "Is `next` null on the last page? @backend", { replyTo: id });
  await site.send("reviewer", "backend", "Please add a test for ties.");
  for (const name of ["lead", "backend", "frontend"]) {
    const reader = await hub.read({ name });
    await reader.settle((await reader.take(100)).map((message) => message.id));
    await reader.close();
  }
  team.start(["send", "lead", "Endless scroll, or a Load more button?", "--as", "frontend", "--wait", "1h"]);
  askToRun(release, "git push origin v2.4.0 && npm publish --tag latest");
  await waitFor("the request", async () => (await team.scene(["needs"])).some(({ answerable }) => answerable));
  await waitFor("the question", async () => (await site.pending()).some((body) => body.startsWith("Endless")));
  return site;
}
