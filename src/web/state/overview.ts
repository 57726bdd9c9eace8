/** What the hub last said, in parts, so that a change redraws only what shows that part. */
import { computed, signal } from "@preact/signals";
import { sameName } from "../../hub/names.ts";
import type { Overview } from "../../serve/page/shapes.ts";

export const overview = signal<Overview>();
export const isLoaded = computed(() => overview.value !== undefined);

/** Read these only once there is an overview. */
const partOf = <Key extends keyof Overview>(key: Key) => computed(() => (overview.value as Overview)[key]);

export const me = partOf("me");
export const operator = partOf("operator");
export const summary = partOf("summary");
export const alertsFailing = partOf("alertsFailing");
export const outage = partOf("outage");
export const team = partOf("team");
export const needs = partOf("needs");
export const calls = partOf("calls");
export const conversations = partOf("conversations");
export const questions = partOf("questions");
export const unclosedTasks = partOf("unclosedTasks");
export const tasksVersion = partOf("tasksVersion");
export const lastPlace = partOf("last");

/** Counts the times that receipts may have changed. */
export const receiptsVersion = signal(0);

/** The time on the hub's clock, coarsely. */
export const now = signal(Date.now());

export const rooms = computed(() => conversations.value.filter(({ kind }) => kind === "room"));
export const looping = computed(() => team.value.filter(({ inLoop }) => inLoop));
export const needsYou = computed(
  () => needs.value.length + calls.value.length + looping.value.length + (outage.value ? 1 : 0),
);

export const isMe = (name: string | null) => sameName(name ?? "", me.value);
export const memberNamed = (name = "") => team.value.find((it) => sameName(it.name, name));
export const conversationNamed = (name = "") => conversations.value.find((it) => sameName(it.name, name));
