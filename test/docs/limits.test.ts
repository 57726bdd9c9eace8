import { expect, test } from "bun:test";
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/sdk/shared/stdio.js";
import * as collector from "../../src/drain/otlp/send.ts";
import * as spool from "../../src/drain/otlp/spool.ts";
import { yamlTokensMax } from "../../src/edit/formats/yaml.ts";
import * as hook from "../../src/hooks/stdio.ts";
import { detailCharactersMax } from "../../src/hosts/hook-format.ts";
import { unpackedBytesMax } from "../../src/hosts/transcript-parts.ts";
import * as hub from "../../src/hub/limits.ts";
import { afterMax, taskBytesMax } from "../../src/hub/tasks/limits.ts";
import { envelopeBytesMax } from "../../src/link/envelope.ts";
import { problemBytesMax, problemsMax } from "../../src/link/problems.ts";
import { reasonCharactersMax } from "../../src/needs/approvals/decide.ts";
import { promptCharactersMax, roleCharactersMax } from "../../src/pane/names.ts";
import * as tmux from "../../src/pane/tmux/tmux.ts";
import { credentialLimits, fileLimits } from "../../src/runtime/files.ts";
import { lineBytesMax } from "../../src/runtime/long-file.ts";
import { backlogBytesMax, exitMsMax } from "../../src/runtime/print.ts";
import * as remote from "../../src/serve/client/wire.ts";
import * as serve from "../../src/serve/limits.ts";
import { prunedIdsMax } from "../../src/store/link-schema.ts";
import { agentsMax } from "../../src/team/file.ts";
import { patchFilesMax } from "../../src/team/files/call.ts";
import { gitMsMax } from "../../src/team/files/conflicts.ts";
import { discardsMax, scriptCharactersMax } from "../../src/team/files/discards.ts";
import * as holds from "../../src/team/files/holds.ts";
import { depthMax, membersMax } from "../../src/text/outline-json.ts";
import { levelsMax, valuesMax } from "../../src/text/shape.ts";
import { entriesMax } from "../../src/transcript/read.ts";
import { countMsMax } from "../../src/transcript/tokens.ts";
import { prose, section } from "./pages.ts";

const units: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };

/** In bytes, milliseconds or a plain count. */
function figures(text: string): number[] {
  return Array.from(
    text.matchAll(/(\d[\d,]*)(?: (KiB|MiB|s)\b)?/g),
    ([, digits = "", unit = ""]) => Number(digits.replaceAll(",", "")) * (units[unit] ?? 1),
  );
}

test("the table of limits has the source's figures", () => {
  const rows = Array.from(
    section(prose("docs/reference.md"), "Limits").matchAll(/^\| (.+?) \| (.*?\d.*?) \| .+ \|$/gm),
  );
  expect(Object.fromEntries(rows.map(([, what, limit = ""]) => [what, figures(limit)]))).toEqual({
    "A message's body": [hub.bodyBytesMax],
    "A message's key": [hub.keyCharactersMax],
    "A task's text or result": [taskBytesMax],
    "The tasks that one waits for": [afterMax],
    "A team file's agents": [agentsMax],
    "An agent's role, and its first prompt": [roleCharactersMax, promptCharactersMax],
    Holds: [holds.holdsPerNameMax, holds.rowsMax, holds.holdCharactersMax],
    "What the file guard reads of a tool's call": [patchFilesMax, scriptCharactersMax, discardsMax],
    "Git's answers to the file guard": [gitMsMax],
    "A file that is read whole": [fileLimits.bytesMax],
    "A pipe or device in a file's place": [fileLimits.waitMs, credentialLimits.waitMs],
    "The config, and a host's settings": [valuesMax, levelsMax, yamlTokensMax],
    "A hook's input": [hook.inputLimits.bytesMax, hook.inputLimits.waitMs],
    "What a hook parses of it": [hook.parsedBytesMax, membersMax, depthMax],
    "A hook's output": [hook.outputMsMax],
    "A need's detail": [detailCharactersMax],
    "A reason for `deny`": [reasonCharactersMax],
    "A transcript's line": [lineBytesMax],
    "A compressed transcript": [unpackedBytesMax],
    "Entries of a transcript at one call": [entriesMax],
    "Counting a team's tokens": [countMsMax],
    "What tmux prints at one call": [tmux.outputBytesMax],
    "An HTTP request's body": [serve.requestBytesMax, hub.listItemsMax],
    "A remote hub's answer": [remote.answerBytesMax],
    "An MCP request": [STDIO_DEFAULT_MAX_BUFFER_SIZE],
    "A link's entry": [envelopeBytesMax],
    "Entries that a link has set aside": [problemsMax, problemBytesMax],
    "Pruned ids that a link remembers": [prunedIdsMax],
    "An OTLP request": [spool.requestBytesMax],
    "A collector's answer": [collector.answerBytesMax],
    "Output that is not being read": [backlogBytesMax, exitMsMax],
  });
});
