import { expect } from "bun:test";
import { receipt } from "../support/stand-in.ts";
import {
  expectNoFailedHook,
  expectToStay,
  idle,
  join,
  listening,
  seen,
  testLiveMode,
  testTurnMode,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testTurnMode("opencode");
testLiveMode("opencode");

testWith("opencode")("opencode: only the conversation on screen is woken, after /new and /sessions", async () => {
  await using team = new RealTeam(["opencode"]);
  const agent = await join(team, "opencode");
  await listening(agent);
  await agent.prompt("/new");
  await agent.waitForScreen("Ask anything");
  // Mail in the instant before the hook has run goes to the plugin, which drops it, and so comes again.
  const { id: afterNew } = await team.send("ana", "project-opencode", "after /new");
  await expectToStay(async () => agent.model.requests.at(-1)?.latest.match(/after \/new/)?.[0] ?? "held", "held");
  await agent.until("the mail to be pending", async () => (await receipt(team, afterNew)) === "pending");

  // This one is left in the middle of a turn.
  agent.model.when("the second conversation", { hang: true });
  const { text } = await agent.ask("the second conversation");
  expect([text.includes("after /new"), text.includes("the first prompt")]).toEqual([true, false]);
  await agent.prompt("/sessions");
  await agent.waitForScreen(/Mock title.*Mock title/s);
  await agent.press("Down", "Enter");
  await agent.waitForScreen("the first prompt");
  await Promise.all([idle(agent), seen(agent, afterNew)]);

  const { id } = await team.send("ana", "project-opencode", "after /sessions");
  expect((await agent.waitForRequest("after /sessions")).text).toContain("the first prompt");
  await agent.waitForScreen("after /sessions");
  await seen(agent, id);
  expect(await team.member("project-opencode-2")).toBeUndefined();
  expectNoFailedHook(team);
});
