import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "task", description: "Give out work, take it, and report its result" },
  examples: ['belay task add builder "fix the flaky test"', "belay task list", 'belay task done 7k2m9xq4b1zt "fixed"'],
  subCommands: {
    add: () => import("./task/add.ts"),
    take: () => import("./task/take.ts"),
    done: async () => ({ default: (await import("./task/close.ts")).done }),
    fail: async () => ({ default: (await import("./task/close.ts")).fail }),
    cancel: async () => ({ default: (await import("./task/close.ts")).cancel }),
    give: () => import("./task/give.ts"),
    list: () => import("./task/list.ts"),
    show: () => import("./task/show.ts"),
  },
});
