import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { commitFiles, Editor, files } from "../cli/files/support.ts";
import { setUp } from "../support/stand-in.ts";
import { belay, expectNoFailedHook, idle, join } from "./delivery.ts";
import { type RealHost, realHosts, testWith } from "./support/hosts.ts";
import type { Part } from "./support/model.ts";
import { RealTeam } from "./support/real-team.ts";

interface Tools {
  args?: string[];
  /** Some hosts edit only a file that the model has read. */
  read?(path: string): Part;
  edit(path: string, from: string): Part;
  /** The host's own question before an edit, if it asks one. */
  asking?: RegExp;
}

const patch = (path: string, from: string) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+overwritten\n*** End Patch\n`;

const tools: Record<RealHost, Tools> = {
  claude: {
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    edit: (file_path, old_string) => ({ tool: "Edit", input: { file_path, old_string, new_string: "overwritten" } }),
    asking: /Do you want to make this edit/,
  },
  codex: {
    // Only a model of its own catalogue is given the patch tool.
    args: ["--no-daemon", "-m", "gpt-5.5", "-c", 'notice.model_migrations={"gpt-5.5"="gpt-6-sol"}'],
    edit: (path, from) => ({ tool: "apply_patch", input: patch(path, from) }),
  },
  copilot: {
    edit: (path, old_str) => ({ tool: "edit", input: { path, old_str, new_str: "overwritten" } }),
    asking: /Do you want to edit/,
  },
  gemini: {
    edit: () => ({ tool: "write_file", input: { file_path: "a.txt", content: "overwritten\n" } }),
    asking: /Apply this change\?/,
  },
  opencode: {
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    edit: (filePath, oldString) => ({ tool: "edit", input: { filePath, oldString, newString: "overwritten" } }),
  },
  grok: {
    read: (target_file) => ({ tool: "read_file", input: { target_file } }),
    edit: (file_path, old_string) => ({
      tool: "search_replace",
      input: { file_path, old_string, new_string: "overwritten" },
    }),
    asking: /Allow Edit to/,
  },
  qwen: {
    // Otherwise it asks before it runs the hook that refuses.
    args: ["--yolo"],
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    edit: (file_path, old_string) => ({ tool: "edit", input: { file_path, old_string, new_string: "overwritten" } }),
  },
  pi: {
    edit: (_, oldText) => ({ tool: "edit", input: { path: "@a.txt", edits: [{ oldText, newText: "overwritten" }] } }),
  },
};

for (const host of realHosts) {
  testWith(host)(`${host} is refused a teammate's file, reads why, and gets through at its next try`, async () => {
    await using team = new RealTeam([host]);
    const { args, read, edit, asking } = tools[host];
    await commitFiles(team, "a.txt", "held.txt");
    const agent = await join(team, host, [], { args });
    setUp(team, ["hermes"]);
    const ana = await Editor.start(team, "ana", "hermes");
    await ana.edit("a.txt");
    const file = `${team.project}/a.txt`;
    const text = () => readFileSync(file, "utf8").trim();
    const hers = text();

    /** Has the model make these calls, and gives what it was told of the last. */
    const turn = async (prompt: string, ...calls: Part[]) => {
      let result: string | undefined;
      agent.model.next(...calls, ({ latest }) => {
        result = latest;
        return { text: "done" };
      });
      await agent.ask(prompt);
      await agent.until("the call's result", () => result !== undefined);
      await idle(agent);
      return result;
    };

    const reason = "ana has uncommitted changes in a.txt";
    expect(await turn("edit it", ...(read ? [read(file)] : []), edit(file, hers))).toContain(reason);
    expect(await turn("reset it", { shell: "git reset --hard" })).toContain(reason);
    expect([text(), await files(team), await team.inbox("ana")]).toEqual([hers, ["a.txt ana edited"], []]);

    const again = turn("edit it again", edit(file, hers));
    if (asking) {
      await agent.waitForScreen(asking);
      expect(text()).toBe(hers);
      await agent.allow(asking);
    }
    await again;
    expect([text(), await files(team)]).toEqual(["overwritten", ["a.txt ana edited", `a.txt project-${host} edited`]]);
    expect(await ana.prompt()).toContain(`project-${host} was warned, and is editing a.txt`);

    // Setup has approved this, and for Codex it runs in the sandbox.
    expect(await turn("hold one", { shell: `${belay(team)} files hold held.txt` })).toContain("holding held.txt");
    expect(await ana.edit("held.txt")).toContain(`project-${host} holds held.txt`);
    if (host === "grok") {
      await ana.run("belay files hold hers.txt");
      const write = { tool: "write", input: { file_path: "hers.txt", content: "mine" } };
      expect(await turn("write a file", write)).toContain("ana holds hers.txt");
    }
    if (host === "codex") {
      await ana.run("belay files hold hers.txt");
      const added = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: hers.txt\n+mine\n*** End Patch\nEOF";
      expect(await turn("patch through the shell", { shell: added })).toContain("ana holds hers.txt");
    }
    expectNoFailedHook(team);
  });
}
