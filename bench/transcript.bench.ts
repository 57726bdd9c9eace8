import { appendFileSync, truncateSync } from "node:fs";
import { startHost } from "./host.ts";
import { type Benchmark, belay, race, ratio } from "./support.ts";

/** Some turns as Claude writes them, with as much tool output as real ones have. */
function turns(count: number): string {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const lines = Array.from({ length: count }, (_, turn) => [
    { type: "user", message: { content: `prompt ${turn}` } },
    {
      type: "assistant",
      message: { id: `${turn}a`, usage, content: [{ type: "tool_use", name: "Bash", input: { command: "make" } }] },
    },
    { type: "user", message: { content: [{ type: "tool_result", content: "ok\n".repeat(1000) }] } },
    { type: "assistant", message: { id: `${turn}b`, usage, content: [{ type: "text", text: `answer ${turn}` }] } },
  ]);
  return lines.flatMap((turn) => turn.map((line) => `${JSON.stringify(line)}\n`)).join("");
}

const benchmark: Benchmark = async function* (scratch) {
  await using small = startHost(scratch, "small", "turn");
  await using large = startHost(scratch, "large", "turn");
  // A hole takes no disk, and a reader that began at the start would still have to go through it.
  truncateSync(large.transcript, 2 ** 30);
  for (const { transcript } of [small, large]) appendFileSync(transcript, `\n${turns(20)}`);
  const printing = (command: string, name: string, expected: string) => () => {
    const printed = scratch.run([belay, command, name]);
    if (!printed.includes(expected)) throw new Error(`${command} ${name} printed: ${printed.slice(0, 500)}`);
  };
  const compared = (label: string, command: string, expected: string) => {
    const ms = race({ small: printing(command, "small", expected), large: printing(command, "large", expected) }, 40);
    return ratio(`${label}: 1 GiB / small`, ms.large, ms.small, 1.2);
  };
  yield compared("transcript, last 20", "transcript", "answer 19");

  for (let counts = 0; !scratch.run([belay, "status", "large"]).includes("Tokens"); counts++) {
    if (counts === 100) throw new Error("the long transcript's tokens were never counted");
  }
  yield compared("status with tokens, once counted", "status", "4,000 in");
};

export default benchmark;
