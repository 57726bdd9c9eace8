import { flagValue, hasFlag, positionals } from "../../process/flags.ts";
import { type ProcessProfile, uuid } from "../process-profile.ts";

const valued = [
  ...["-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval"],
  ...["-C", "--cd", "-i", "--image", "--add-dir", "--enable", "--disable", "--local-provider", "--remote"],
  ...["--remote-auth-token-env", "--env"],
];
const tools = [
  ...["apply", "archive", "completion", "debug", "delete", "doctor", "features", "help", "login", "logout", "mcp"],
  ...["migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "sandbox", "unarchive", "update"],
];

const servers = ["app-server", "exec-server", "mcp-server", "remote-control"];

export const codexProcess: ProcessProfile = {
  program: ["codex", "@openai/codex/bin/codex.js", /(^|\/)codex-(x86_64|aarch64)-[\w-]+$/],
  role(args) {
    const [verb = "", subcommand] = positionals(args, [...valued, "--listen"]);
    // `app-server daemon …` only manages the daemon.
    if (servers.includes(verb)) return subcommand === "daemon" ? "tool" : "daemon";
    return tools.includes(verb) || hasFlag(args, "--version", "-V", "--help", "-h") ? "tool" : "session";
  },
  sessionVariable: "CODEX_THREAD_ID",
  folder: (args) => flagValue(args, "--cd", "-C"),
  resumeId(args) {
    const words = positionals(args, valued);
    const [verb, id] = words[0] === "exec" || words[0] === "e" ? words.slice(1) : words;
    return verb === "resume" ? uuid(id) : undefined;
  },
  unattended: (args) =>
    hasFlag(args, "--dangerously-bypass-approvals-and-sandbox", "--yolo") ||
    flagValue(args, "--ask-for-approval", "-a") === "never",
  headless: (args) => /^(exec|e|review)$/.test(positionals(args, valued)[0] ?? ""),
};
