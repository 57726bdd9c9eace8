/** @import { Overview, Progress, Stretch } from "../shapes.ts" */
/** @import { Draft, TrackedMessage } from "../../../hub/hub.ts" */

/** A hub answers in milliseconds, unless it waits on a locked store or indexes a long history. */
const answerMs = 30_000;

class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 when no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const statusOf = (error) => (error instanceof ApiError ? error.status : 0);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

let token = "";

/** @param {string} value */
export function setToken(value) {
  token = value;
}

const unreachable = () => new ApiError("the hub cannot be reached", 0);

/**
 * @param {string} path Relative, so that the page also works under a proxy's prefix.
 * @param {RequestInit} init
 */
export async function request(path, init) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(path, { ...init, headers, cache: "no-store" }).catch(() => undefined);
  if (!response) throw unreachable();
  if (response.ok) return response;
  /** @type {{ error?: string }} */
  const failure = await response.json().catch(() => ({}));
  throw new ApiError(failure.error ?? `the hub answered ${response.status}`, response.status);
}

/**
 * @template Answer
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Answer>}
 */
async function call(path, body) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await request(path, { ...post, signal: AbortSignal.timeout(answerMs) });
  return response.json().catch(() => Promise.reject(unreachable()));
}

/** @returns {Promise<Overview>} */
export const overview = () => call("page/overview");

/**
 * @param {Record<string, string | number | undefined>} query
 * @returns {Promise<Stretch>}
 */
export function stretch(query) {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return call(`page/messages?${new URLSearchParams(given)}`);
}

/**
 * @param {number[]} seqs
 * @returns {Promise<Progress[]>}
 */
export const progress = (seqs) => call(`page/progress?seqs=${seqs.join(",")}`);

/**
 * @param {string} id
 * @returns {Promise<string>}
 */
export const wholeBody = (id) => call(`page/bodies/${encodeURIComponent(id)}`);

/**
 * @param {Draft} draft
 * @returns {Promise<TrackedMessage>}
 */
export const send = (draft) => call("v1/messages", draft);

/** @param {string[]} ids */
export const ack = (ids) => call("v1/acks", { ids });
