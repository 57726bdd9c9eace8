import { expect } from "bun:test";
import { deliveredIn } from "../../src/delivery/frame.ts";
import { join, nameOf, testTurnMode } from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testTurnMode("gemini", { args: ["--yolo"] });

testWith("gemini")("gemini: angle brackets reach the model in a form that gives the exact text back", async () => {
  await using team = new RealTeam(["gemini"]);
  const agent = await join(team, "gemini");
  const body = String.raw`2>&1 Vec<T> &lt; \u003c \<`;
  const { id } = await team.send("ana", nameOf(agent), body);
  expect(deliveredIn((await agent.ask("the second prompt")).latest)).toEqual([`[${id}] from ana: ${body}`]);
});
