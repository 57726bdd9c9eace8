/** The events that turn one overview into the next. Pure, and shared with the browser. */
import type { Facts, ListEvent, Lists, Overview, PageEvent } from "./shapes.ts";

type Item = Lists[keyof Lists][number];

const keyOf = (item: Item) => ("id" in item ? item.id : item.name);
const byKey = (items: Item[]) => new Map(items.map((item) => [keyOf(item), item]));
const isSame = (a: unknown, b: unknown) => a === b || JSON.stringify(a) === JSON.stringify(b);

function listEvents(type: keyof Lists, before: Item[], after: Item[]): ListEvent[] {
  const old = byKey(before);
  const put = after.filter((item) => !isSame(item, old.get(keyOf(item))));
  const keys = after.map(keyOf);
  const order = isSame(keys, [...old.keys()]) ? undefined : keys;
  return put.length > 0 || order ? [{ type, put, order } as ListEvent] : [];
}

export function eventsBetween(before: Overview | undefined, after: Overview): PageEvent[] {
  if (!before) return [{ type: "overview", overview: after }];
  const { team, needs, calls, conversations, questions, now, ...facts } = after;
  const lists = Object.entries({ team, needs, calls, conversations, questions }) as [keyof Lists, Item[]][];
  const changed = Object.entries(facts).filter(([name, value]) => value !== before[name as keyof Facts]);
  return [
    ...lists.flatMap(([type, items]) => listEvents(type, before[type], items)),
    ...(changed.length > 0 ? [{ type: "facts" as const, facts: Object.fromEntries(changed) }] : []),
  ];
}

/** What has not changed keeps its identity, and so is not drawn again. */
export function applyEvent(overview: Overview, event: PageEvent): Overview {
  if (event.type === "receipts") return overview;
  if (event.type === "overview") return event.overview;
  if (event.type === "facts") return { ...overview, ...event.facts };
  const items = byKey([...overview[event.type], ...event.put]);
  return { ...overview, [event.type]: event.order?.map((key) => items.get(key)) ?? [...items.values()] };
}
