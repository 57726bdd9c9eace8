import { test } from "bun:test";
import { expectImports, project } from "../drain/support/project.ts";

test("a packed copy of belay/drain imports on every runtime, with its types", async () => {
  await using team = await project("packed");
  await expectImports(team);
});
