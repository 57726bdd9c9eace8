import { expect, test } from "bun:test";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { spanMessages } from "../../src/hub/local/spans.ts";
import { bodiesOf, startWith } from "./team.ts";

test("the release reads, adds to and prunes a history that has spans, and today's Belay finds what it sent", async () => {
  await using team = await startWith("released");
  const { released, today } = team;
  for (const name of ["bob", "cy"]) await released.join(name);
  await released.send("cy", "bob", "early");
  const hub = await LocalHub.open(team.state);
  const filler = { me: { name: "ana" }, draft: { to: "bob", body: "filler" } };
  await hub.sendAll(Array.from({ length: 2 * spanMessages }, () => filler));
  expect(hub.db.all("SELECT last FROM spans")).toHaveLength(2);
  await hub.close();
  await released.send("cy", "bob", "late");
  for (const belay of [released, today])
    expect(bodiesOf(await belay.json(["hub", "log", "cy"]))).toEqual(["early", "late"]);
  await released.json(["inbox", "--as", "bob", "--limit", "600"]);
  await released.json(["hub", "prune", "--older-than", "1ms"]);
  expect(bodiesOf(await today.json(["hub", "log", "cy"]))).toEqual(["late"]);
});
