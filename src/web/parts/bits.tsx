/** Small things that many screens show. */
import type { ComponentChildren } from "preact";
import { me, now, operator } from "../state/overview.ts";
import { hrefOf, type Route } from "../state/route.ts";
import { age, moment } from "../text/words.ts";
import { Icon } from "./icon.tsx";

/** Matches the `.hue-N` classes. */
const hues = 8;

export function Avatar({ name }: { name: string }) {
  const hue = [...name].reduce((sum, letter) => (sum * 33 + letter.charCodeAt(0)) % 65_521, 0) % hues;
  return <span class={`avatar hue-${hue}`} aria-hidden="true" data-letter={name.charAt(0).toUpperCase()} />;
}

export function State({ word }: { word: string }) {
  return (
    <span class="state" data-state={word}>
      {word}
    </span>
  );
}

export function Age({ since }: { since: string | null }) {
  return since ? (
    <time class="age" dateTime={since}>
      {age(since, now.value)}
    </time>
  ) : (
    <span class="age" />
  );
}

export const Moment = ({ at }: { at: string }) => <time dateTime={at}>{moment(at)}</time>;

export function Count({ of, urgent }: { of: number; urgent?: boolean }) {
  return of > 0 ? <span class={urgent ? "count urgent" : "count"}>{of > 999 ? "999+" : of}</span> : null;
}

interface HeadingProps {
  title: ComponentChildren;
  note?: ComponentChildren;
  /** Where the arrow leads on a phone. */
  back?: Route;
  children?: ComponentChildren;
}

export function Heading({ title, note, back, children }: HeadingProps) {
  return (
    <header class="heading">
      {back && (
        <a class="icon-button back" href={hrefOf(back)} aria-label="Back">
          <Icon name="back" />
        </a>
      )}
      <div class="titles">
        <h1>{title}</h1>
        {note && <p class="note">{note}</p>}
      </div>
      <div class="buttons">{children}</div>
    </header>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <p class="title">{title}</p>
      {children}
    </div>
  );
}

/** What scrolls under a screen's heading. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <section class="scroller padded" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** Tells anyone but an operator what they are missing, and how to become one. */
export function OperatorHint({ to }: { to: string }) {
  if (operator.value) return null;
  return (
    <p class="hint">
      Only an operator can {to}. To become one, run <code>belay hub token {me.value} --operator</code> on the hub's
      machine, and sign in with that.
    </p>
  );
}

/** A row of a `dl`, left out when there is nothing to say. */
export function Fact({ of, children }: { of: string; children: ComponentChildren }) {
  if (!children) return null;
  return (
    <>
      <dt>{of}</dt>
      <dd>{children}</dd>
    </>
  );
}
