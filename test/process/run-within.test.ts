import { expect, test } from "bun:test";
import { runWithin } from "../../src/process/run-within.ts";
import { Team } from "../support/team.ts";

test("a wrapper is given up at its time limit, though its child keeps the output open", async () => {
  await using team = new Team();
  const options = { env: team.env, extendEnv: false, stdin: "ignore", timeout: 300, reject: false } as const;
  expect(await runWithin("/bin/sh", ["-c", "sleep 601; exit"], options)).toMatchObject({ timedOut: true });
  const answer = await runWithin("/bin/sh", ["-c", "echo 1.0"], { ...options, timeout: 601_000 });
  expect(answer).toMatchObject({ failed: false, stdout: "1.0" });
});
