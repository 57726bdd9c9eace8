/** A timeline, and under it the box to write in. Give it a key, since it keeps to what it was opened on. */
import { useSignalEffect } from "@preact/signals";
import { type ComponentChildren, Fragment } from "preact";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { sameName } from "../../hub/names.ts";
import type { View } from "../../serve/page/history.ts";
import type { Entry } from "../../serve/page/shapes.ts";
import { Empty } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { changeDraft, type Target } from "../state/drafts.ts";
import { conversationNamed, isMe, lastPlace, memberNamed, questions, receiptsVersion } from "../state/overview.ts";
import { day, shown } from "../text/words.ts";
import { Composer } from "./composer.tsx";
import { markWhatIsShown } from "./marking.ts";
import { Message, placeOf } from "./message.tsx";
import { Timeline } from "./timeline.ts";

/** Enough of a message to tell which is being answered. */
const quoteCharacters = 140;

/** Scroll events come every frame, so a gap this long means that it has stopped. */
const scrollRestMs = 150;

function usualTarget({ name, thread }: View, entries: Entry[]): Target | undefined {
  const answered = thread ? (entries.findLast(({ from }) => !isMe(from)) ?? entries.at(-1)) : undefined;
  if (answered) return { to: placeOf(answered), replyTo: answered.id };
  const room = conversationNamed(name);
  const place = room?.kind === "room" && !room.removed ? room : memberNamed(name);
  return place && { to: place.name };
}

function useTimeline(view: View, at: number | undefined): Timeline {
  const [timeline] = useState(() => new Timeline(view, at ?? conversationNamed(view.name)?.first ?? "latest"));
  const { viewport } = timeline;
  useLayoutEffect(() => viewport.drawn(), [timeline.entries.value]);
  useSignalEffect(() => {
    void [lastPlace.value, receiptsVersion.value];
    queueMicrotask(() => timeline.sync());
  });
  useLayoutEffect(() => {
    const sync = () => timeline.sync();
    void sync();
    document.addEventListener("visibilitychange", sync);
    const resized = new ResizeObserver(() => timeline.following.value && viewport.toEnd());
    for (const box of [viewport.element, viewport.element?.firstElementChild]) if (box) resized.observe(box);
    return () => {
      document.removeEventListener("visibilitychange", sync);
      resized.disconnect();
    };
  }, []);
  useEffect(() => markWhatIsShown(viewport), []);
  return timeline;
}

interface MessagesProps {
  view: View;
  at?: number;
  /** Shown when there are no messages. */
  empty: ComponentChildren;
}

export function Messages({ view, at, empty }: MessagesProps) {
  const timeline = useTimeline(view, at);
  const { viewport } = timeline;
  const entries = timeline.entries.value;
  const slot = view.name ?? `/${view.thread ?? ""}`;
  const [topPlace, setTopPlace] = useState(0);
  const scroll = useRef<{ top: number; timer?: ReturnType<typeof setTimeout> }>({ top: 0 }).current;

  const onScroll = () => {
    const top = viewport.element?.scrollTop ?? 0;
    timeline.scrolled(top < scroll.top);
    scroll.top = top;
    clearTimeout(scroll.timer);
    scroll.timer = setTimeout(() => {
      setTopPlace(viewport.onScreen()[0] ?? 0);
      // For the receipts of what has come into view.
      void timeline.sync();
    }, scrollRestMs);
  };
  const reply = useCallback((entry: Entry) => {
    const quote = `Reply to ${entry.from}: ${shown(entry.body.slice(0, quoteCharacters))}`;
    changeDraft(slot, { reply: { to: placeOf(entry), replyTo: entry.id, quote } });
    // Outside a conversation, the box has yet to be drawn.
    const write = () => document.getElementById("draft")?.focus();
    write();
    setTimeout(write);
  }, []);
  const holdStill = useCallback(() => {
    timeline.following.value = false;
  }, []);

  const { first = null, unread = 0 } = conversationNamed(view.name) ?? {};
  const waiting = questions.value.filter(
    ({ answerIn, thread }) =>
      answerIn && (view.thread ? thread === entries?.[0]?.thread : sameName(answerIn, view.name ?? "")),
  );
  const days = entries?.map((entry) => day(entry.at)) ?? [];
  return (
    <>
      <div class="timeline">
        <section
          id="scroller"
          class="scroller"
          aria-label="Messages"
          tabIndex={0}
          ref={viewport.attach}
          onScroll={onScroll}
        >
          <div class={view.search ? "messages results" : "messages"}>
            {entries?.map((entry, index) => (
              <Fragment key={entry.seq}>
                {days[index] !== days[index - 1] && <p class="rule">{days[index]}</p>}
                {index > 0 && entry.seq === timeline.start.value && (
                  <p class="rule start">{at ? "From here" : "New"}</p>
                )}
                <Message
                  entry={entry}
                  here={view.name}
                  inThread={view.thread !== undefined}
                  isLast={index === entries.length - 1}
                  reply={reply}
                  holdStill={holdStill}
                />
              </Fragment>
            ))}
            {timeline.refusal.value ? <Empty title={timeline.refusal.value} /> : entries?.length === 0 && empty}
          </div>
        </section>
        {first !== null && first < topPlace && (
          <Button class="button jump up" run={() => timeline.jump(first)}>
            ↑ {unread} unread
          </Button>
        )}
        {!timeline.following.value && (
          <Button class="button jump down" run={() => timeline.jump("latest")}>
            ↓ Latest
          </Button>
        )}
      </div>
      <Composer
        slot={slot}
        usual={usualTarget(view, entries ?? [])}
        waiting={waiting}
        sent={() => timeline.following.value || timeline.jump("latest")}
      />
    </>
  );
}
