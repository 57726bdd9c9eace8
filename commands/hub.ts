import { command } from "../src/cli/command.ts";

export default command({
  meta: { name: "hub", description: "Names, rooms, history and receipts" },
  examples: ["belay hub join dev --as ana", "belay hub who", "belay hub log dev --since 1h"],
  subCommands: {
    send: () => import("./hub/send.ts"),
    inbox: () => import("./hub/inbox.ts"),
    join: () => import("./hub/join.ts"),
    leave: () => import("./hub/leave.ts"),
    notify: () => import("./hub/notify.ts"),
    ack: () => import("./hub/ack.ts"),
    requeue: () => import("./hub/requeue.ts"),
    remove: () => import("./hub/remove.ts"),
    who: () => import("./hub/who.ts"),
    rooms: () => import("./hub/rooms.ts"),
    log: () => import("./hub/log.ts"),
    show: () => import("./hub/show.ts"),
    prune: () => import("./hub/prune.ts"),
    backup: () => import("./hub/backup.ts"),
    restore: () => import("./hub/restore.ts"),
    serve: () => import("./hub/serve.ts"),
    token: () => import("./hub/token.ts"),
    link: () => import("./hub/link.ts"),
    unlink: () => import("./hub/unlink.ts"),
    mcp: () => import("./hub/mcp.ts"),
  },
  groups: {
    "MAIL COMMANDS": ["send", "inbox", "log", "show", "ack", "requeue", "prune"],
    "NAME AND ROOM COMMANDS": ["who", "rooms", "join", "leave", "notify", "remove"],
    "NETWORK COMMANDS": ["serve", "token", "mcp", "link", "unlink"],
    "OTHER COMMANDS": [],
  },
});
