import { command } from "../../src/cli/command.ts";
import { Name } from "../../src/hub/names.ts";

export default command({
  meta: { name: "mcp", description: "Offer send, inbox, who and log as MCP tools, on standard input and output" },
  examples: ["belay hub mcp --as ana", "claude mcp add belay -- belay hub mcp --as ana"],
  args: { as: { type: "string", valueHint: "name", schema: Name, description: "Act under this name" } },
  async run({ args }) {
    // The SDK is large, and --help loads this module too.
    return (await import("../../src/serve/mcp/serve-mcp.ts")).serveMcp(args.as);
  },
});
