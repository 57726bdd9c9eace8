/** Every operation of the hub. The HTTP routes, the OpenAPI document and the MCP tools are made from this. */

import * as panes from "../pane/operations.ts";
import * as needs from "../status/operations.ts";
import * as transcripts from "../status/transcript/operation.ts";
import { who } from "../status/who.ts";
import * as files from "../team/files/operations.ts";
import type { Operation } from "./operation.ts";

import * as directory from "./operations/members.ts";
import * as messages from "./operations/messages.ts";
import * as owed from "./operations/owed.ts";
import * as receipts from "./operations/receipts.ts";
import * as tasks from "./operations/tasks.ts";

const members = { ...directory, who };

const topics: Record<string, Operation>[] = [
  messages,
  receipts,
  members,
  tasks,
  owed,
  files,
  panes,
  needs,
  transcripts,
];

export const operations = topics.flatMap((topic) => Object.values(topic));
