import { expect, test } from "bun:test";
import { isWork } from "../../src/hooks/work.ts";

test.each([
  "belay send bob hi",
  "'/home/my user/bin/belay' send bob 'done; rm -rf x && ls' --as ana 2>&1",
  'cd /p && belay send bob "say \\"a | b\\""',
  "echo hi | belay send bob",
  "belay send bob <<'EOF'\nmake test\nls\nEOF",
  "BELAY_AS=ana belay --json inbox | head -5",
  "sleep 5; belay hub show abc",
  "deno run -A /x/src/main.ts send bob hi",
])("only messaging: %j", (command) => {
  expect(isWork({ tool: "Bash", command })).toBe(false);
});

test.each([
  "npm test && belay send bob done",
  "git diff | belay send bob",
  "belay send bob <<EOF\nhi\nEOF\nmake",
  "grep -r 'belay send' .",
  "cat belay.md",
  "belay doctor",
  "",
])("work: %j", (command) => {
  expect(isWork({ tool: "Bash", command })).toBe(true);
});

test("Belay's MCP tools are messaging, and any other tool is work", () => {
  const tools = ["mcp__belay__send", "belay_inbox", "mcp__mail__send", "Edit"];
  expect(tools.map((tool) => isWork({ tool }))).toEqual([false, false, true, true]);
});
