import { env } from "../../env.ts";

/** The server of the pane that this process runs in. `TMUX` is its socket, its pid and a session's number. */
export function ownServer(): { socket: string; pid: number } | undefined {
  const [, socket, pid] = /^(.*?)(?:,(\d+),-?\d+)?$/s.exec(env("TMUX") ?? "") ?? [];
  return socket ? { socket, pid: Number(pid) } : undefined;
}
