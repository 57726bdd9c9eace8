/** The lists around the conversation: what needs a person, the places to talk, and the team. */
/** @import { Colleague, Need, Overview } from "../shapes.ts" */
import { byId, h, redraw, say } from "./dom.js";
import { hrefOf } from "./route.js";
import { age, sameName } from "./words.js";

/** @param {string} status */
export const dot = (status) => h("span", { class: `dot ${status}`, "aria-hidden": "true" });

/** @param {string} text */
const none = (text) => [h("li", { class: "none" }, text)];

/**
 * A member's state in words, with whatever makes it doubtful.
 * @param {Colleague} member
 * @param {string} now
 */
export function describe({ status, label, online, lastSeenAt, host, unread, machine, remote }, now) {
  const silent = !online && lastSeenAt && status === "unknown" && `silent for ${age(lastSeenAt, now)}`;
  return [label, silent, status !== "person" && host, remote && `on ${machine}`, unread > 0 && `${unread} unread`]
    .filter(Boolean)
    .join(" · ");
}

/**
 * @param {Need} need
 * @param {string} now
 */
function needItem({ name, cause, what, detail, since, at }, now) {
  const link = h(
    "a",
    { class: `item need ${cause}`, href: hrefOf({ name, at }) },
    dot(cause),
    h("span", { class: "title" }, h("b", {}, name), " ", h("span", { class: "what" }, what)),
    h("time", {}, age(since, now)),
    detail && h("span", { class: "detail" }, detail),
  );
  return h("li", {}, link);
}

/**
 * @param {Colleague} member
 * @param {Overview} overview
 */
function memberItem(member, { me, now }) {
  const { name, status, reason, since, lastSeenAt } = member;
  const link = h(
    "a",
    { class: `item member ${status}`, href: hrefOf({ name }), title: reason ?? undefined },
    dot(status),
    h("span", { class: "title" }, name, sameName(name, me) && h("span", { class: "what" }, " (you)")),
    h("time", {}, status === "person" ? "" : age(since ?? lastSeenAt, now)),
    status !== "person" && h("span", { class: "detail" }, describe(member, now)),
  );
  return h("li", {}, link);
}

/**
 * @param {Overview} overview
 * @param {string | undefined} open The conversation that is open.
 */
export function drawLists(overview, open) {
  const { me, now, members, rooms, correspondents, unread, needs } = overview;
  /** @param {string} name */
  const placeItem = (name) => {
    const count = unread.find((entry) => sameName(entry.name, name))?.count;
    const called = needs.some((need) => need.cause === "mail" && sameName(need.name, name));
    const badge =
      count !== undefined &&
      h("span", { class: called ? "count called" : "count" }, String(count), h("span", { class: "aside" }, " unread"));
    const current = sameName(name, open) && "page";
    const link = h(
      "a",
      { class: count ? "place unread" : "place", href: hrefOf({ name }), "aria-current": current },
      h("span", {}, name),
      badge,
    );
    return h("li", {}, link);
  };
  const writingTo = members.find(({ name }) => sameName(name, open) && !correspondents.includes(name));
  const directs = writingTo ? [...correspondents, writingTo.name] : correspondents;
  const agents = members.filter(({ human }) => !human);
  const working = agents.filter(({ status }) => status === "working").length;

  redraw(byId("need-list"), needs.length > 0 ? needs.map((need) => needItem(need, now)) : none("Nothing, for now."));
  redraw(byId("rooms"), rooms.length > 0 ? rooms.map(({ name }) => placeItem(name)) : none("None yet."));
  redraw(byId("directs"), directs.length > 0 ? directs.map(placeItem) : none("Pick someone in the team."));
  redraw(
    byId("members"),
    members.map((member) => memberItem(member, overview)),
  );
  say(byId("tally"), agents.length > 0 && `${working} of ${agents.length} working`);
  say(byId("me"), me);
  document.title = `${needs.length > 0 ? `(${needs.length}) ` : unread.length > 0 ? "• " : ""}${open ? `${open} · ` : ""}Belay`;
}
