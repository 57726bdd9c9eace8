import { expect, test } from "bun:test";
import { denoCommand, repository, Team } from "../support/team.ts";

test.each([
  ["Bun", [process.execPath]],
  ["Deno", denoCommand.slice(0, -1)],
])("on %s, a timer whose time has just passed fires without a word on stderr", async (_, runtime) => {
  await using team = new Team();
  const script = team.write(
    "late.ts",
    `import { pause } from "${repository}/src/time.ts"; await pause(-0.01); await pause(1); console.log("fired");`,
  );
  expect(await team.spawn([...runtime, script]).done).toMatchObject({ code: 0, stdout: "fired\n", stderr: "" });
});
