/** One need, with all that a person must see to answer it. */

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Need } from "../../needs/list.ts";
import type { ShownNeed } from "../../serve/page/shapes.ts";
import { safeLines } from "../../text/escape.ts";
import { showReset } from "../../text/reset.ts";
import { Age, Avatar } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { Dialog, openDialog } from "../parts/dialog.tsx";
import { api } from "../state/api.ts";
import { trouble } from "../state/live.ts";
import { memberNamed, operator } from "../state/overview.ts";
import { hrefOf } from "../state/route.ts";
import { toast } from "../state/toasts.ts";
import { moment, needTitle, shown } from "../text/words.ts";
import { ControlDialog } from "./agent.tsx";

/** Longer than it takes a person to stop a press that they have decided on. */
const steadyMs = 800;
const lookMs = 100;

/** A command's box has this much above and below its text. */
const paddingPx = 10;

/**
 * A card that has just come, moved or changed takes no press, and nor does one that did so during the press: the person
 * meant what was there before.
 */
function useSteady(content: string) {
  const card = useRef<HTMLElement>(null);
  const seen = useRef({ look: "", since: 0, pressedAt: Number.POSITIVE_INFINITY }).current;
  const [steady, setSteady] = useState(false);
  const check = () => {
    // The person's own scrolling changes none of these. The page's height counts, since losing some can scroll it.
    const { offsetTop, offsetLeft, offsetHeight } = card.current ?? {};
    const pageHeight = card.current?.closest(".scroller")?.scrollHeight;
    const look = `${offsetTop} ${offsetLeft} ${offsetHeight} ${pageHeight} ${document.hidden} ${content}`;
    if (look !== seen.look) Object.assign(seen, { look, since: performance.now() });
    setSteady(performance.now() - seen.since >= steadyMs);
  };
  useLayoutEffect(() => {
    check();
    const timer = setInterval(check, lookMs);
    return () => clearInterval(timer);
  }, [content]);
  const guarded = (action: () => unknown) => () => {
    check();
    const isMeant = Math.min(seen.pressedAt, performance.now()) - seen.since >= steadyMs;
    return isMeant ? action() : toast("That card had just changed, so nothing was answered. Look again.");
  };
  const handlers = {
    onPointerDown() {
      seen.pressedAt = performance.now();
    },
    onClick() {
      seen.pressedAt = Number.POSITIVE_INFINITY;
    },
  };
  return { card, steady, guarded, handlers };
}

/** Approving waits until every line of the command has been on screen, since Tab or a flick can skip some. */
function useWholeCommand(card: RefObject<HTMLElement | null>, detail: string | null) {
  /** The part that has been on screen, from its top, as a fraction. */
  const shownPart = useRef(0);
  /** Gives how far to scroll to the first line that has not been on screen, if there is one. */
  const look = () => {
    const box = card.current?.querySelector(".command")?.getBoundingClientRect();
    const view = card.current?.closest(".scroller")?.getBoundingClientRect();
    if (!box?.height || !view) return undefined;
    const next = () => box.top + shownPart.current * box.height;
    if (!document.hidden && next() >= view.top - paddingPx)
      shownPart.current = Math.max(shownPart.current, (view.bottom + paddingPx - box.top) / box.height);
    return shownPart.current < 1 ? next() - view.top - 4 * paddingPx : undefined;
  };
  useLayoutEffect(() => {
    shownPart.current = 0;
    const timer = setInterval(look, lookMs);
    return () => clearInterval(timer);
  }, [detail]);
  return (action: () => unknown) => () => {
    const distance = look();
    if (distance === undefined) return action();
    card.current?.focus({ preventScroll: true });
    card.current?.closest(".scroller")?.scrollBy(0, distance);
    return toast("Part of that command had not been on screen, so nothing was answered. Read on from here.");
  };
}

function report({ name, decision }: Need): void {
  const did = decision?.answer === "approve" ? "approved" : "denied";
  if (decision?.outcome === "applied") toast(`Applied: ${did} for ${name}`);
  else toast(`Not confirmed: ${name} has shown no sign of taking the answer. See its screen.`, { bad: true });
}

/** A carriage return is spelled out too, since in a command it means something. */
const Detail = ({ text }: { text: string }) => (
  <pre class="command" dir="ltr">
    {safeLines(text)}
  </pre>
);

function DenyDialog({ need }: { need: ShownNeed }) {
  const deny = async (fields: FormData) => report(await api.deny(need.id, String(fields.get("reason"))));
  return (
    <Dialog title={`Deny ${need.name}'s request`} action="Deny" danger submit={deny}>
      <Detail text={need.detail ?? need.reason} />
      <label>
        What it should do instead (optional)
        <input name="reason" autocomplete="off" />
      </label>
    </Dialog>
  );
}

export function NeedCard({ need }: { need: ShownNeed }) {
  const { id, kind, name, tool, detail, reason, where, machine, answerable, decision, next } = need;
  const { card, steady, guarded, handlers } = useSteady(JSON.stringify([tool, detail, answerable]));
  const onceShown = useWholeCommand(card, detail);
  const resting = !steady || trouble.value !== undefined;
  const agent = memberNamed(name ?? "");
  const place = [tool, agent?.dir ?? where?.dir, where?.pane && `pane ${where.pane}`, machine && `on ${machine}`];
  const canRestart = name && where?.pane && ["dead", "stuck", "failed"].includes(kind);
  return (
    <article id={`need-${id}`} class="card need" data-kind={kind} data-item tabIndex={-1} ref={card} {...handlers}>
      <header>
        <Avatar name={name ?? "?"} />
        <div class="titles">
          <h3 class="title">{needTitle(need)}</h3>
          <p class="note">{shown(place.filter(Boolean).join(" · "))}</p>
        </div>
        <Age since={need.since} />
      </header>
      {kind === "approval" && detail ? (
        <Detail text={detail} />
      ) : (
        <p class="detail" dir="auto">
          {shown(kind === "limited" && detail ? showReset(detail, moment) : (detail ?? reason))}
        </p>
      )}
      {decision && (
        <p class="note">
          {decision.answer === "approve" ? "Approved" : "Denied"} by {decision.by}. {name} has yet to show that it took
          the answer.
        </p>
      )}
      {!answerable && !decision && !canRestart && (
        <p class="note">
          Next: <code>{shown(next)}</code>
        </p>
      )}
      {operator.value && (
        <div class="buttons">
          {answerable && (
            <>
              <Button
                class="button primary"
                resting={resting}
                run={guarded(onceShown(() => api.approve(id).then(report)))}
              >
                Approve
              </Button>
              <Button resting={resting} run={guarded(() => openDialog(<DenyDialog need={need} />))}>
                Deny…
              </Button>
            </>
          )}
          {canRestart && (
            <Button run={() => openDialog(<ControlDialog name={name} action="restart" />)}>Restart…</Button>
          )}
          {agent && (
            <a
              class={answerable ? "button quiet" : "button"}
              href={hrefOf({ screen: "to", about: agent.name, tab: "transcript" })}
            >
              Transcript
            </a>
          )}
          {where && !answerable && (
            <Button class="button quiet" resting={resting} run={guarded(() => api.dismiss(id))}>
              Dismiss
            </Button>
          )}
        </div>
      )}
    </article>
  );
}
