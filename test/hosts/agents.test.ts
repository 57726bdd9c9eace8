import { expect, test } from "bun:test";
import { split } from "shlex";
import { asAgent } from "../../src/hosts/agents.ts";
import { hosts } from "../../src/hosts/hosts.ts";

const id = "0199a3c2-7b1e-4f60-9d55-3c1f0a8e2b47";

const launcher = "import sys\nfrom hermes_cli._launchers import x\nfrom hermes_cli.main import main\nsys.exit(main())";

function read(line: string) {
  const status = { pid: 2, ppid: 1, state: "running", start: 1, pgid: 2, foregroundPgid: -1 } as const;
  const agent = asAgent({ ...status, argv: split(line) });
  if (!agent) return undefined;
  const { host, role, args } = agent;
  const { resumeId, unattended, headless } = hosts[host].process;
  return { host, role, id: resumeId(args), unattended: unattended(args), headless: headless(args) };
}

test.each([
  [`claude --resume ${id}`, { host: "claude", id }],
  [`claude --resume ${id} --fork-session`, { host: "claude" }],
  ["claude --resume 'my title'", { host: "claude" }],
  ["/home/a/.local/share/claude/versions/2.1.358 -p hi", { host: "claude", headless: true }],
  ["claude --permission-mode=bypassPermissions", { host: "claude", unattended: true }],
  ["claude --allow-dangerously-skip-permissions -- -p", { host: "claude" }],
  [`node /usr/bin/codex -c a=b resume ${id}`, { host: "codex", id }],
  ["/nix/store/abc-codex/bin/codex-unwrapped --yolo", { host: "codex", unattended: true }],
  ["node /nix/store/abc-gemini/bin/.gemini-wrapped", { host: "gemini" }],
  ["codex -p exec resume --last", { host: "codex" }],
  ["codex exec --yolo hi", { host: "codex", headless: true, unattended: true }],
  ["codex app-server --listen unix://", { host: "codex", role: "daemon" }],
  [`node --max-old-space-size=4096 /usr/bin/gemini -r ${id} -y`, { host: "gemini", id, unattended: true }],
  ["node gemini --resume latest", { host: "gemini" }],
  ["opencode -s ses_1a", { host: "opencode", id: "ses_1a" }],
  ["opencode run hi", { host: "opencode", headless: true }],
  ["opencode serve", { host: "opencode", role: "daemon" }],
  ["grok --resume --always-approve", { host: "grok", unattended: true }],
  [`grok -r ${id} -p hi`, { host: "grok", id, headless: true }],
  ["python3 /v/bin/hermes chat --resume 20260225_143052_a1b2c3", { host: "hermes", id: "20260225_143052_a1b2c3" }],
  [`python3 -I -c '${launcher}' -p work -c chat -r latest`, { host: "hermes" }],
  [`python3 -Ic "import runpy; runpy.run_module('hermes_cli.main')" chat -q hi`, { host: "hermes" }],
  ["python -m hermes_cli.main --profile default gateway run", { host: "hermes", role: "daemon" }],
  ["hermes chat -Q -q hi", { host: "hermes", headless: true }],
  ["hermes -z gateway", { host: "hermes", headless: true }],
  [`node --expose-gc /lib/@qwen-code/qwen-code/cli.js -m x -r ${id} -y`, { host: "qwen", id, unattended: true }],
  ["qwen --approval-mode plan --telemetry false -i hi", { host: "qwen" }],
  ["qwen --debug 'what is this'", { host: "qwen", headless: true }],
  ["qwen serve", { host: "qwen", role: "daemon", headless: true }],
])("%s is an agent", (line, expected) => {
  expect<unknown>(read(line)).toEqual({ role: "session", unattended: false, headless: false, ...expected });
});

test.each([
  "claude daemon run",
  "claude --bg-pty-host /tmp/a.sock",
  "claude mcp list",
  "codex queue --thread 1 --message hi",
  "codex app-server daemon pid-update-loop",
  `python3 -I -c '${launcher}' -p work kanban list`,
  `python3 -I -c '${launcher}' --run-module run_agent`,
  `python3 -c 'print("from hermes_cli.main import main")'`,
  `python3 worker.py -c '${launcher}'`,
  "grok usage",
  "qwen sessions ps",
  "pi",
  "pi 1000000",
  "node /opt/bin/pi",
  "ssh-agent",
  "ngrok http 80",
  "vim claude",
  "sh -c claude",
  "tmux new-session grok",
  "belay drain -- claude",
  "/home/claude/bin/node server.js",
])("%s is not", (line) => {
  expect(read(line)).toBeUndefined();
});
