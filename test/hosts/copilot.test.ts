import { expect, test } from "bun:test";
import { isApproved } from "../../src/hosts/approved-script.ts";
import { approval } from "../../src/hosts/copilot/approval.ts";
import { belayWord } from "../../src/hosts/setup-parts.ts";

test("Copilot is spared its question for one plain approved command, and for nothing that could run another", () => {
  const plain = [
    `${belayWord()} inbox`,
    "belay send ana 'a; b $(c)\n`d`' --reply-to=x",
    `belay task done x 'it'\\''s' "\\$5 & more"\n`,
    "belay send ana - <<'EOF'\n$(a)\nEOF b\nEOF\n",
  ];
  const others = [
    ...["belay drain -- true", "belay sendx", "./belay send a", "X=1 belay send a", "belay hub token a", "belay"],
    ...[
      "; b",
      "&& b",
      "| b",
      "> b",
      "< b",
      "\nb",
      "$(b)",
      "`b`",
      '"$(b)"',
      '"`b`"',
      "$B",
      "*",
      "<(b)",
      "'b",
      "\\\\';b;'\\\\';b",
    ].map((rest) => `belay send a ${rest}`),
    ...[
      "<<EOF\n$(b)\nEOF",
      "<<'EOF'\nEOF\nb\nEOF",
      "; b <<'EOF'\nEOF",
      "' <<'EOF'\n'; b\nEOF",
      "# <<'EOF'\nb\nEOF",
    ].map((rest) => `belay send a ${rest}`),
  ];
  expect([...plain, ...others].filter(isApproved)).toEqual(plain);
  const answer = (tool: string, ...args: string[]) =>
    approval({ step: "tool", call: { tool }, command: plain[0] }, args);
  expect([answer("bash"), answer("other"), answer("bash", "--deny-tool=shell")]).toEqual([
    { behavior: "allow" },
    undefined,
    undefined,
  ]);
});
