/** What stands above the messages: the title, and a note where there is nothing else to show. */
/** @import { Overview } from "../shapes.ts" */
/** @import { Route } from "./route.js" */
import { byId, h, redraw } from "./dom.js";
import { describe, dot } from "./lists.js";
import { hrefOf } from "./route.js";
import { sameName } from "./words.js";

/**
 * @param {Route | undefined} route
 * @param {Overview} overview
 * @param {string | undefined} threadPlace The conversation that an open thread belongs to.
 * @returns {[title: string, ...about: (string | Node)[]]}
 */
function titleOf(route, { rooms, members, me, now }, threadPlace) {
  if (!route) return ["Belay"];
  if (route.search) return ["Search", route.search];
  if (route.thread)
    return ["Thread", threadPlace ? h("a", { href: hrefOf({ name: threadPlace }) }, `Back to ${threadPlace}`) : ""];
  const room = rooms.find(({ name }) => sameName(name, route.name));
  if (room) return [room.name, room.members.join(", ") || "no members"];
  const member = members.find(({ name }) => sameName(name, route.name));
  if (!member) return [route.name ?? ""];
  if (sameName(member.name, me)) return [member.name, "all your direct messages"];
  return [member.name, dot(member.status), [describe(member, now), member.reason].filter(Boolean).join(" · ")];
}

/**
 * @param {Route | undefined} route
 * @param {Overview} overview
 * @param {string | undefined} threadPlace
 */
export function drawHeading(route, overview, threadPlace) {
  const [title, ...about] = titleOf(route, overview, threadPlace);
  const { length } = overview.needs;
  const count = length > 0 && h("span", { class: "count called" }, String(length));
  redraw(byId("heading"), [
    h("a", { class: "back", href: "#/", "aria-label": "Back to the team" }, "‹", count),
    h("h1", {}, title),
    h("p", {}, ...about),
  ]);
}

/**
 * @param {Route | undefined} route
 * @param {Overview} overview
 */
export function emptyNote(route, { members, me }) {
  if (route?.search)
    return [h("p", {}, "Nothing matches."), h("p", {}, 'A search finds all of its words, "a phrase", or a prefix*.')];
  if (route) {
    // Beside a count of its unread mail, an empty conversation would look like lost messages.
    const other = members.find(({ name, unread }) => unread > 0 && sameName(name, route.name) && !sameName(name, me));
    const why = other ? [h("p", {}, `What others wrote to ${other.name} directly is not shown here.`)] : [];
    return [h("p", {}, "No messages yet."), ...why];
  }
  if (members.length > 1) return [h("p", {}, "Pick a room, or someone in the team.")];
  return [
    h("h2", {}, "Nobody else is here yet"),
    h("p", {}, "Run ", h("code", {}, "belay setup"), " in a project, then start your agents there."),
    h("p", {}, "A script joins with ", h("code", {}, "belay hub join dev --as NAME"), "."),
  ];
}
