import { type AnyCommand, command } from "../src/cli/command.ts";
import { UsageError } from "../src/errors.ts";
import hook from "./hook.ts";
import inbox from "./hub/inbox.ts";
import send from "./hub/send.ts";

const belay = command({
  meta: { name: "belay", description: "Keep a team of coding agents and their humans connected" },
  examples: ["belay up", "belay status", 'belay send builder "run the tests" && belay wait builder'],
  args: { version: { type: "boolean", description: "Print the version" } },
  subCommands: {
    // Loading a file takes longer than defining what is in it, so the commands that run most come with the entry.
    send: async () => ({ default: send }),
    inbox: async () => ({ default: inbox }),
    up: () => import("./up.ts"),
    down: () => import("./down.ts"),
    status: () => import("./status.ts"),
    needs: () => import("./needs.ts"),
    approve: () => import("./approve.ts"),
    deny: () => import("./deny.ts"),
    wait: () => import("./wait.ts"),
    task: () => import("./task.ts"),
    transcript: () => import("./transcript.ts"),
    files: () => import("./files.ts"),
    watch: () => import("./watch.ts"),
    hub: () => import("./hub.ts"),
    setup: () => import("./setup.ts"),
    rules: () => import("./rules.ts"),
    hook: async () => ({ default: hook }),
    supervise: () => import("./supervise.ts"),
    doctor: () => import("./doctor.ts"),
    reap: () => import("./reap.ts"),
    pane: () => import("./pane.ts"),
    drain: () => import("./drain.ts"),
    completions: async (): Promise<{ default: AnyCommand }> => ({
      default: (await import("./completions.ts")).default(belay),
    }),
  },
  groups: {
    "TEAM COMMANDS": [
      "up",
      "down",
      "status",
      "needs",
      "approve",
      "deny",
      "wait",
      "transcript",
      "task",
      "files",
      "pane",
    ],
    "MAIL COMMANDS": ["send", "inbox", "watch", "hub"],
    "SETUP COMMANDS": ["setup", "doctor", "rules", "completions"],
    "CLEAN-UP COMMANDS": ["reap", "drain"],
    "INTERNAL COMMANDS": [],
  },
  async run({ args, print }) {
    if (!args.version) {
      throw new UsageError("belay needs a command", {
        hint: "to begin, run belay setup in a project; to see your team, belay status. See: belay --help",
      });
    }
    const { default: manifest } = await import("../package.json", { with: { type: "json" } });
    print({ version: manifest.version }, ({ version }) => version);
  },
});

export default belay;
