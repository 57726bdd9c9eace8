/** The box to write in. A draft outlives a failed send, a change of conversation and a reload. */
/** @import { TrackedMessage } from "../../../hub/hub.ts" */
import { messageOf, send, statusOf } from "./api.js";
import { byId, say } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @typedef {{ to: string, replyTo?: string, quote?: string }} Target */
/** @typedef {{ text: string, reply?: Target, tried?: { key: string, print: string } }} Draft */

const form = byId("composer", HTMLFormElement);
const box = byId("draft", HTMLTextAreaElement);
const outcome = byId("outcome");

/**
 * @param {string} slot
 * @returns {Draft}
 */
function load(slot) {
  try {
    const draft = JSON.parse(recall(slot) ?? "");
    return typeof draft.text === "string" ? draft : { text: "" };
  } catch {
    return { text: "" };
  }
}

/**
 * @param {string} slot
 * @param {Draft} draft
 */
function save(slot, draft) {
  remember(slot, draft.text || draft.reply ? JSON.stringify(draft) : undefined);
}

function newKey() {
  // randomUUID is missing where the page is not served over TLS or from loopback.
  return `page-${[...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-")}`;
}

export class Composer {
  #slot = "";
  /** @type {Draft} */
  #draft = { text: "" };
  /** @type {Target | undefined} */
  #usual;
  #sending = Promise.resolve();

  /** @param {(message: TrackedMessage) => void} sent */
  constructor(sent) {
    this.sent = sent;
    box.addEventListener("input", () => {
      this.#draft.text = box.value;
      this.#store();
    });
    box.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape" && this.#draft.reply) {
        event.stopPropagation();
        this.replyTo(undefined);
      }
      // A touch keyboard has no Shift+Enter, so there Enter breaks the line.
      if (event.key !== "Enter" || event.shiftKey || matchMedia("(pointer: coarse)").matches) return;
      event.preventDefault();
      form.requestSubmit();
    });
    byId("no-reply").addEventListener("click", () => this.replyTo(undefined));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const [slot, draft, usual] = [this.#slot, this.#draft, this.#usual];
      this.#sending = this.#sending.then(() => this.#send(slot, draft, usual));
    });
  }

  #store() {
    save(this.#slot, this.#draft);
    this.#draw();
  }

  #draw() {
    const { text, reply, tried } = this.#draft;
    const target = reply ?? this.#usual;
    form.hidden = !target;
    if (box.value !== text) box.value = text;
    box.placeholder = `${target?.replyTo ? "Reply" : "Write"} to ${target?.to}`;
    box.ariaLabel = box.placeholder;
    byId("replying").hidden = !reply;
    say(byId("replying-to"), reply?.quote);
    say(byId("send"), tried && !outcome.hidden ? "Retry" : "Send");
  }

  /** @param {string} slot Names the draft: one for each viewer and conversation. */
  open(slot) {
    this.#slot = slot;
    this.#draft = load(slot);
    this.#usual = undefined;
    say(outcome, this.#draft.tried && "This may not have been sent. Retrying will not send it twice.");
    this.#draw();
  }

  /** @param {Target | undefined} target Where a message goes unless it is a reply. */
  setTarget(target) {
    this.#usual = target;
    this.#draw();
  }

  /** @param {Target | undefined} target */
  replyTo(target) {
    this.#draft.reply = target;
    this.#store();
    box.focus();
  }

  /**
   * @param {string} slot
   * @param {Draft} draft
   * @param {Target | undefined} usual
   */
  async #send(slot, draft, usual) {
    const { text: body, reply } = draft;
    const target = reply ?? usual;
    if (!target || body.trim() === "") return;
    const message = { to: target.to, replyTo: target.replyTo, body };
    // The same words go under the same key, so a send whose answer was lost is stored once.
    const print = JSON.stringify(message);
    if (draft.tried?.print !== print) draft.tried = { key: newKey(), print };
    save(slot, draft);
    try {
      const stored = await send({ ...message, key: draft.tried.key });
      // The reader may have typed on, or left and come back.
      const now = slot === this.#slot ? this.#draft : load(slot);
      for (const one of new Set([draft, now])) {
        if (one.text.startsWith(body)) one.text = one.text.slice(body.length);
        if (one.reply?.replyTo === reply?.replyTo) one.reply = undefined;
        one.tried = undefined;
      }
      save(slot, now);
      if (slot !== this.#slot) return;
      say(outcome, stored.receipts.length === 0 && "Sent, but nobody is owed it: it is only in the history.");
      this.sent(stored);
    } catch (error) {
      const refused = statusOf(error) >= 400 && statusOf(error) < 500;
      if (slot === this.#slot)
        say(outcome, `${refused ? "Not sent" : "Not confirmed"}: ${messageOf(error)}. Your draft is kept.`);
    }
    this.#draw();
  }
}
