/** Calls to the hub. The token travels in a header that the page adds itself, so no other site can make the browser send it. */
import { signal } from "@preact/signals";
import type { Draft, TrackedMessage } from "../../hub/hub.ts";
import type { Closing, Task, TaskDraft, TaskWithHistory } from "../../hub/tasks/task.ts";
import type { Need } from "../../needs/list.ts";
import type { View } from "../../serve/page/history.ts";
import type { AgentDetails, Overview, Progress, Stretch, TaskLine } from "../../serve/page/shapes.ts";
import type { TranscriptPage } from "../../transcript/read.ts";

/** A read answers in milliseconds, unless it waits on a locked store or indexes a long history. */
const answerMs = 30_000;

/** A restart waits for the agent to come up. */
const actionMs = 180_000;

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when no answer came. */
    readonly status: number,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : 0);
export const isRefusal = (error: unknown) => statusOf(error) >= 400 && statusOf(error) < 500;

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error instanceof ApiError && error.hint ? `${error.message} (${error.hint})` : error.message;
}

export const token = signal<string>();

const unreachable = () => new ApiError("the hub cannot be reached", 0);

/** `path` is relative, so that the page also works under a proxy's prefix. */
export async function request(path: string, init: RequestInit, as = token.peek()): Promise<Response> {
  const headers = { authorization: `Bearer ${as}`, "content-type": "application/json" };
  const response = await fetch(path, { ...init, headers, cache: "no-store" }).catch(() => undefined);
  if (!response) throw unreachable();
  if (response.ok) return response;
  const failure: { error?: string; hint?: string } = await response.json().catch(() => ({}));
  throw new ApiError(failure.error ?? `the hub answered ${response.status}`, response.status, failure.hint);
}

async function call<Answer>(path: string, init: RequestInit, limitMs: number): Promise<Answer> {
  const response = await request(path, { ...init, signal: AbortSignal.timeout(limitMs) });
  return response.json().catch(() => Promise.reject(unreachable()));
}

function get<Answer>(path: string, query: object = {}): Promise<Answer> {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return call(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path, {}, answerMs);
}

const post = <Answer>(path: string, body: object = {}, limitMs = answerMs) =>
  call<Answer>(path, { method: "POST", body: JSON.stringify(body) }, limitMs);

const part = encodeURIComponent;

export const api = {
  overview: () => get<Overview>("page/overview"),
  stretch: (view: View) => get<Stretch>("page/messages", view),
  progress: (seqs: number[]) => get<Progress[]>("page/progress", { seqs }),
  body: (id: string) => get<string>(`page/bodies/${part(id)}`),
  unread: (name: string, through: number) => get<string[]>("page/unread", { name, through }),
  send: (draft: Draft) => post<TrackedMessage>("v1/messages", draft),
  ack: (ids: string[]) => post("v1/acks", { ids }),
  join: (room: string) => post("v1/me/join", { rooms: [room] }),
  leave: (room: string) => post("v1/me/leave", { rooms: [room] }),
  add: (room: string, names: string[]) => post<{ room: string }>("v1/rooms/add", { room, names }),
  approve: (id: string) => post<Need>(`v1/needs/${part(id)}/approve`, {}, actionMs),
  deny: (id: string, reason: string) => post<Need>(`v1/needs/${part(id)}/deny`, { reason }, actionMs),
  dismiss: (id: string) => post("v1/needs/dismiss", { ids: [id] }),
  agent: (name: string) => get<AgentDetails>("page/agent", { name }),
  screen: (name: string) => get<string>("page/screen", { name }),
  transcript: (name: string, after: string) => get<TranscriptPage>(`v1/members/${part(name)}/transcript`, { after }),
  control: (name: string, action: "restart" | "stop") => post(`v1/agents/${part(name)}/${action}`, {}, actionMs),
  tasks: () => get<TaskLine[]>("page/tasks"),
  task: (id: string) => get<TaskWithHistory>(`v1/tasks/${part(id)}`),
  addTask: (draft: TaskDraft) => post<Task>("v1/tasks", draft),
  giveTask: (id: string, to: string, key: string) => post(`v1/tasks/${part(id)}/give`, { to, key }),
  closeTask: (id: string, closing: Closing) => post(`v1/tasks/${part(id)}/close`, closing),
};

/** Makes a retry store nothing twice. randomUUID is missing where the page has neither TLS nor loopback. */
export const newKey = () => `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
