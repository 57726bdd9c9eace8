import { h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Receipt } from "../../hub/hub.ts";
import { sameName } from "../../hub/names.ts";
import type { Entry } from "../../serve/page/shapes.ts";
import { Avatar, Moment } from "../parts/bits.tsx";
import { Button, CopyButton, IconButton } from "../parts/buttons.tsx";
import { Icon } from "../parts/icon.tsx";
import { api } from "../state/api.ts";
import { isMe, questions } from "../state/overview.ts";
import { hrefOf, hrefTo } from "../state/route.ts";
import { Markdown, PlainText } from "../text/markdown.tsx";
import { clock, shown, size } from "../text/words.ts";
import { outsidersIn } from "./outsiders.ts";
import { isUnread } from "./timeline.ts";

const receiptWords = { pending: "Pending for", delivered: "Delivered to", seen: "Seen by" };

/** The conversation that a message belongs to, for this viewer. */
export const placeOf = ({ kind, from, to }: Entry) => (kind === "room" || isMe(from) ? to : from);

function summaryOf({ receipts: all, to }: Entry): string {
  const receipts = all.filter(({ name }) => !isMe(name));
  if (receipts.length === 0) return "details";
  const pending = receipts.filter(({ state }) => state === "pending");
  if (pending.length === 1 && pending[0]?.name === to) return "pending";
  if (pending.length > 0) return `pending for ${pending.length === 1 ? pending[0]?.name : pending.length}`;
  return receipts.every(({ state }) => state === "seen") ? "seen" : "delivered";
}

function Receipts({ receipts }: { receipts: Receipt[] }) {
  const lines = Object.entries(receiptWords).flatMap(([wanted, words]) => {
    const names = receipts.filter(({ state }) => state === wanted).map(({ name }) => name);
    return names.length > 0 ? `${words} ${names.join(", ")}` : [];
  });
  return <p>{lines.join("\n") || "Owed to nobody"}</p>;
}

function Matches({ entry: { body, marks = [] } }: { entry: Entry }) {
  const cuts = [0, ...marks.flat(), body.length];
  const parts = cuts.slice(1).map((end, index) => shown(body.slice(cuts[index], end)));
  return (
    <div class="body matches" dir="auto">
      {parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part))}
    </div>
  );
}

/** A mention of someone outside the room would otherwise look delivered. */
function Missed({ entry: { id, to, from, body, receipts } }: { entry: Entry }) {
  const missed = outsidersIn(body, to).filter((name) => name !== from && !receipts.some((it) => it.name === name));
  if (missed.length === 0) return null;
  const passOn = async () => {
    const whole = await api.body(id);
    for (const name of missed) await api.send({ to: name, body: whole, replyTo: id, key: `pass-${id}-${name}` });
    await api.add(to, missed);
  };
  return (
    <p class="warning">
      <span>
        Not delivered to {missed.join(", ")}: not in {to}.
      </span>
      {isMe(from) ? (
        <Button run={passOn}>Add and pass it on</Button>
      ) : (
        <Button run={() => api.add(to, missed)}>Add to {to}</Button>
      )}
    </p>
  );
}

interface MessageProps {
  entry: Entry;
  /** The conversation that is open, if it is one. */
  here?: string;
  inThread: boolean;
  /** It is the one that Tab stops at. The arrows lead to the others. */
  isLast: boolean;
  reply(entry: Entry): void;
  /** Stops following the newest message, so that one which is being unfolded does not scroll away. */
  holdStill(): void;
}

export function Message({ entry, here, inThread, isLast, reply, holdStill }: MessageProps) {
  const { id, seq, at, from, to, kind, parent, replyTo, replies, receipts, wholeBytes } = entry;
  const article = useRef<HTMLElement>(null);
  const [whole, setWhole] = useState<string>();
  const [detailed, setDetailed] = useState(false);
  const [asSource, setAsSource] = useState(false);
  const folded = wholeBytes !== null && whole === undefined;
  const text = whole ?? entry.body;
  const thread = hrefOf({ screen: "thread", about: entry.threadLink });
  const isPlain = sameName(placeOf(entry), here ?? "") && (kind === "room" || isMe(to) || isMe(from));
  const question = questions.value.find((it) => it.id === id);
  const summary = summaryOf(entry);
  // Only the message that has the focus has its controls in the tab order, so that Tab crosses a long history at once.
  const setTabStops = (index: number) => {
    for (const control of article.current?.querySelectorAll<HTMLElement>("a, button") ?? []) control.tabIndex = index;
  };
  useLayoutEffect(() => setTabStops(article.current?.matches(":focus-within") ? 0 : -1));
  const unfold = async () => {
    const body = await api.body(id);
    holdStill();
    article.current?.focus({ preventScroll: true });
    setWhole(body);
  };
  return (
    <article
      ref={article}
      class={`message${isUnread(entry) ? " unread" : ""}${folded ? " folded" : ""}`}
      tabIndex={isLast ? 0 : -1}
      onFocusIn={() => setTabStops(0)}
      onFocusOut={() => setTabStops(-1)}
      data-seq={seq}
      data-id={id}
    >
      <Avatar name={from} />
      <header>
        <b>{from}</b>
        {!isPlain && (
          <a class="where" href={hrefTo(placeOf(entry), seq)}>
            {kind === "room" ? "in" : "to"} {to}
          </a>
        )}
        <time dateTime={at}>{clock(at)}</time>
        {question && (
          <span class="state" data-state="waiting">
            waiting for {isMe(question.owner) ? "your" : "an"} answer
          </span>
        )}
        <span class="actions">
          <IconButton icon="reply" label="Reply" shortcut="r" run={() => reply(entry)} />
          {!inThread && (
            <a class="icon-button" href={thread} data-key="t" aria-label="Thread" title="Thread">
              <Icon name="chats" />
            </a>
          )}
          <CopyButton label="Copy message" shortcut="y" text={() => (folded ? api.body(id) : text)} />
        </span>
        <button
          type="button"
          class={`receipts ${summary.split(" ")[0]}`}
          data-key="i"
          aria-expanded={detailed}
          onClick={() => setDetailed(!detailed)}
        >
          {summary}
        </button>
      </header>
      {replyTo && (
        <a class="parent" href={thread}>
          {parent && <b>{parent.from} </b>}
          {parent?.excerpt ?? "an earlier message"}
        </a>
      )}
      {asSource ? (
        <PlainText text={text} />
      ) : entry.marks && whole === undefined ? (
        <Matches entry={entry} />
      ) : (
        <Markdown text={text} cut={folded} />
      )}
      {folded && (
        <Button shortcut="o" run={unfold}>
          Show all {size(wholeBytes)}
        </Button>
      )}
      <Missed entry={entry} />
      {detailed && (
        <div class="more">
          <Receipts receipts={receipts} />
          <p>
            <Moment at={at} /> · {id}
          </p>
          <Button pressed={asSource} run={() => setAsSource(!asSource)}>
            Show source
          </Button>
        </div>
      )}
      {!inThread && replies > 0 && (
        <a class="replies" href={thread}>
          {replies === 1 ? "1 reply" : `${replies > 99 ? "99+" : replies} replies`}
        </a>
      )}
    </article>
  );
}
