import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { sessionRows } from "../../support/sessions.ts";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam } from "../../support/team.ts";

test("hooks work against a remote hub, and let the host go on when it is silent or down", async () => {
  await using hub = await startTeam(["bob"]);
  await using team = await startTeam();
  const [{ token }] = await hub.json(["hub", "token", "bob"]);
  const server = hub.start(["hub", "serve", "--port", "0", "--json"]);
  const { url } = JSON.parse((await server.waitForLines(1))[0] as string);
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude", { env: { BELAY_URL: url, BELAY_TOKEN: token } });
  expect(await agent.fire("start")).toContain("`bob`");
  const { id } = await hub.send("ana", "bob", "hello");
  expect(bodies(await agent.prompt())).toEqual(["hello"]);
  await agent.toolEnd();
  expect(await receipt(hub, id)).toBe("seen");
  expect(existsSync(`${team.state}/mail`)).toBe(false);

  for (const [index, signal] of (["SIGSTOP", "SIGKILL"] as const).entries()) {
    server.kill(signal);
    const input = JSON.stringify(agent.input("UserPromptSubmit", { prompt: signal }));
    expect(await agent.run("belay hook claude UserPromptSubmit", input)).toMatchObject({ code: 0, stdout: "" });
    expect(readFileSync(`${team.state}/hooks.log`, "utf8").trimEnd().split("\n")).toHaveLength(index + 1);
    expect(sessionRows(team)).toMatchObject([{ task: signal }]);
  }
});
