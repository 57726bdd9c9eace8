import { useRef, useState } from "preact/hooks";
import type { Question } from "../../serve/page/shapes.ts";
import { Button, IconButton } from "../parts/buttons.tsx";
import { api, isRefusal, messageOf, newKey, statusOf } from "../state/api.ts";
import { changeDraft, draftIn, type Target } from "../state/drafts.ts";
import { isMe } from "../state/overview.ts";
import { outsidersIn } from "./outsiders.ts";

interface ComposerProps {
  slot: string;
  /** Where a message goes unless it answers one. */
  usual?: Target;
  /** The questions that wait for the viewer here. An empty box answers the oldest, unless told otherwise. */
  waiting: Question[];
  sent(): void;
}

const answerTo = ({ id, from, to, text }: Question): Target => ({
  to: isMe(to) ? from : to,
  replyTo: id,
  quote: `Reply to ${from}: ${text}`,
});

const waitingWords = ({ from, text }: Question) => `${from} is waiting for your answer to: ${text}`;

export function Composer({ slot, usual, waiting, sent }: ComposerProps) {
  const { text, reply, begunTo, tried } = draftIn(slot);
  const [outcome, setOutcome] = useState(tried && "This may not have been sent. Retrying will not send it twice.");
  const [passed, setPassed] = useState<string[]>([]);
  const sending = useRef(Promise.resolve());
  const question = waiting.find(({ id }) => !passed.includes(id));
  const unlessReplying = (text && begunTo) || (question ? answerTo(question) : usual);
  const target = reply ?? unlessReplying;
  if (!target) return null;
  const answered = waiting.find(({ id }) => id === target.replyTo && !passed.includes(id));

  async function send(to: Target): Promise<void> {
    const draft = draftIn(slot);
    const body = draft.text;
    if (body.trim() === "") return;
    // The same words go as they went before, so a send whose answer was lost is stored once.
    const attempt = draft.tried?.body === body ? draft.tried : { key: newKey(), body, target: to };
    changeDraft(slot, { tried: attempt });
    try {
      const { receipts } = await api.send({
        to: attempt.target.to,
        replyTo: attempt.target.replyTo,
        body,
        key: attempt.key,
      });
      // The person may have typed on.
      const now = draftIn(slot);
      changeDraft(slot, {
        text: now.text.startsWith(body) ? now.text.slice(body.length) : now.text,
        reply: now.reply?.replyTo === draft.reply?.replyTo ? undefined : now.reply,
        begunTo: undefined,
        tried: undefined,
      });
      setOutcome(receipts.length === 0 ? "Sent, but nobody is owed it: it is only in the history." : undefined);
      sent();
    } catch (error) {
      // A hub that is busy says nothing of whether an earlier try was stored.
      const refused = isRefusal(error) && !(attempt === draft.tried && statusOf(error) === 429);
      if (refused) changeDraft(slot, { tried: undefined });
      setOutcome(`${refused ? "Not sent" : "Not confirmed"}: ${messageOf(error)}. Your draft is kept.`);
    }
  }

  const submit = (event: Event) => {
    event.preventDefault();
    sending.current = sending.current.then(() => send(target));
  };
  const cancelReply = () => {
    changeDraft(slot, { reply: undefined, begunTo: usual });
    if (answered) setPassed([...passed, answered.id]);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && reply) {
      event.stopPropagation();
      cancelReply();
    }
    // A touch keyboard has no Shift+Enter, so there Enter breaks the line.
    if (event.key === "Enter" && !event.shiftKey && !matchMedia("(pointer: coarse)").matches) submit(event);
  };
  const outsiders = outsidersIn(text, target.to);
  const label = `${target.replyTo ? "Reply" : "Write"} to ${target.to}`;
  return (
    <form class="composer" onSubmit={submit}>
      {question && !answered && (
        <p class="warning">
          <span>{waitingWords(question)}</span>
          <Button run={() => changeDraft(slot, { reply: answerTo(question) })}>Answer that</Button>
        </p>
      )}
      {(answered || target.quote) && (
        <p class="replying">
          <span>{answered ? waitingWords(answered) : target.quote}</span>
          <IconButton icon="close" label="Do not reply to this" run={cancelReply} />
        </p>
      )}
      {outsiders.length > 0 && (
        <p class="warning">
          <span>
            {outsiders.join(", ")} will not get this: not in {target.to}.
          </span>
          <Button run={() => api.add(target.to, outsiders)}>Add to {target.to}</Button>
        </p>
      )}
      <div class="box">
        <textarea
          id="draft"
          rows={1}
          dir="auto"
          value={text}
          placeholder={label}
          aria-label={label}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget }) => changeDraft(slot, { text: currentTarget.value, begunTo: unlessReplying })}
        />
        <button type="submit" class="button primary">
          {tried && outcome ? "Retry" : "Send"}
        </button>
      </div>
      <p class="outcome" role="status">
        {outcome}
      </p>
    </form>
  );
}
