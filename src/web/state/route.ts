/** Where the person is, kept in the address's fragment. */
import { signal } from "@preact/signals";

const screens = ["team", "chats", "traffic", "tasks", "task", "to", "thread", "search"] as const;

export interface Route {
  screen: (typeof screens)[number];
  /** The name, id or words that the screen is about. */
  about?: string;
  /** The place of a message to open at. */
  at?: number;
  tab?: string;
}

function parse(hash: string): Route {
  const [path = "", query] = hash.split("?");
  const [, named, about = ""] = path.split("/");
  const screen = screens.find((it) => it === named) ?? "team";
  const extras = new URLSearchParams(query);
  try {
    return {
      screen,
      about: decodeURIComponent(about),
      at: Number(extras.get("at")) || undefined,
      tab: extras.get("tab") ?? undefined,
    };
  } catch {
    return { screen: "team" };
  }
}

export function hrefOf({ screen, about, at, tab }: Route): string {
  const query = at ? `?at=${at}` : tab ? `?tab=${tab}` : "";
  return `#/${screen}${about ? `/${encodeURIComponent(about.toWellFormed())}` : ""}${query}`;
}

export const hrefTo = (name: string, at?: number) => hrefOf({ screen: "to", about: name, at });

export const route = signal(parse(location.hash));

addEventListener("hashchange", () => {
  route.value = parse(location.hash);
});

export function go(to: Route): void {
  location.hash = hrefOf(to);
}
