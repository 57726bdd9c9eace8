/** What can be seen of one agent, and done to it. */
import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Colleague } from "../../serve/page/shapes.ts";
import type { Entry } from "../../transcript/entries.ts";
import type { TranscriptPage } from "../../transcript/read.ts";
import { Empty, Fact, Moment, OperatorHint, Scroller } from "../parts/bits.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { api } from "../state/api.ts";
import { useLoaded } from "../state/hooks.ts";
import { operator, tasksVersion } from "../state/overview.ts";
import { hrefTo } from "../state/route.ts";
import { toast } from "../state/toasts.ts";
import { Markdown } from "../text/markdown.tsx";
import { clock, shown, stateWord } from "../text/words.ts";
import { TaskCard } from "./tasks.tsx";

/** No host says when it has written or drawn something. */
const lookMs = { transcript: 1_000, screen: 2_000, details: 5_000 };

/** The page keeps this many of a transcript's latest entries. */
const entriesMax = 300;

/** A reader within this many pixels of the end is following it. */
const nearEndPx = 40;

export function ControlDialog({ name, action }: { name: string; action: "restart" | "stop" }) {
  const [verb, done, effect] = {
    restart: ["Restart", "restarted", "It comes back in its pane, with its conversation."],
    stop: ["Stop", "stopped", "Its name and its mail stay."],
  }[action];
  const submit = () => api.control(name, action).then(() => toast(`${name} was ${done}`));
  return (
    <Dialog title={`${verb} ${name}?`} action={verb} danger submit={submit}>
      <p>Whatever it is doing now is cut short. {effect}</p>
    </Dialog>
  );
}

export function AgentFacts({ member }: { member: Colleague }) {
  const { name, host, reason, since, tool, waitsFor, waiting, dir, branch, pane, machine, rooms, unread, listening } =
    member;
  const details = useLoaded(async () => (operator.value ? api.agent(name) : undefined), name, lookMs.details);
  const tasks = useLoaded(api.tasks, tasksVersion.value).value?.filter(({ id }) => member.tasks.includes(id)) ?? [];
  const { tokens, files = [] } = details.value ?? {};
  const number = (count: number) => count.toLocaleString("en");
  return (
    <>
      <dl class="card facts">
        <Fact of="State">
          {stateWord(member)}
          {reason && `: ${shown(reason)}`}
        </Fact>
        <Fact of="Since">{since && <Moment at={since} />}</Fact>
        <Fact of="Running">{tool && <code>{shown(tool)}</code>}</Fact>
        <Fact of="Waits for">
          {waiting && [
            h("p", {}, shown(waiting)),
            ...waitsFor.map((wait) =>
              h("p", { class: "note" }, h("a", { href: hrefTo(wait.name) }, wait.name), `: ${shown(wait.why)}`),
            ),
          ]}
        </Fact>
        <Fact of="Host">
          {shown([host, machine && `on ${machine}`, pane && `in pane ${pane}`].filter(Boolean).join(" "))}
        </Fact>
        <Fact of="Folder">{dir && <code>{shown(dir)}</code>}</Fact>
        <Fact of="Branch">{branch && <code>{shown(branch)}</code>}</Fact>
        <Fact of="Files">
          {files.length > 0 &&
            files.map(({ path, how }) => (
              <p key={how + path}>
                <code>{shown(path)}</code> <span class="note">{how}</span>
              </p>
            ))}
        </Fact>
        <Fact of="Tokens">
          {tokens && `${number(tokens.input)} in (${number(tokens.cached)} cached), ${number(tokens.output)} out`}
        </Fact>
        <Fact of="Mail">
          {unread} unread, and {listening ? "listening" : "not listening"}
        </Fact>
        <Fact of="Rooms">{rooms.join(", ")}</Fact>
      </dl>
      {details.error && <p class="error">{details.error}</p>}
      {host && <OperatorHint to="see an agent's work, transcript and screen, or restart it" />}
      {tasks.length > 0 && (
        <section class="column" data-list>
          <h2>Tasks</h2>
          {tasks.map((task) => (
            <TaskCard key={task.id} task={task} />
          ))}
        </section>
      )}
    </>
  );
}

function Said({ entry: { at, role, text, tool }, name }: { entry: Entry; name: string }) {
  if (tool !== null)
    return (
      <p class="tool">
        <b>{shown(tool)}</b> <code dir="ltr">{shown(text)}</code>
      </p>
    );
  return (
    <div class="said" data-role={role}>
      <p class="note">
        <b>{role === "agent" ? name : role}</b> {at && clock(at)}
      </p>
      <Markdown text={text} />
    </div>
  );
}

interface Followed extends TranscriptPage {
  /** How many earlier entries have been let go. */
  dropped: number;
}

export function Transcript({ name }: { name: string }) {
  const follow = async (last: Followed = { entries: [], cursor: "start", dropped: 0 }): Promise<Followed> => {
    const { entries, cursor } = await api.transcript(name, last.cursor);
    if (entries.length === 0 && cursor === last.cursor) return last;
    const all = [...last.entries, ...entries];
    return { entries: all.slice(-entriesMax), cursor, dropped: last.dropped + Math.max(0, all.length - entriesMax) };
  };
  const { value, error } = useLoaded(follow, name, lookMs.transcript);
  const list = useRef<HTMLDivElement>(null);
  const pane = list.current?.parentElement;
  const wasAtEnd = !pane || pane.scrollHeight - pane.scrollTop - pane.clientHeight < nearEndPx;
  useLayoutEffect(() => {
    if (wasAtEnd) pane?.scrollTo(0, pane.scrollHeight);
  }, [value]);
  return (
    <Scroller label="Transcript">
      <div class="page transcript" ref={list}>
        {value?.entries.map((entry, index) => (
          <Said key={value.dropped + index} entry={entry} name={name} />
        ))}
        {error ? (
          <Empty title={error} />
        ) : (
          value?.entries.length === 0 && <Empty title="Its conversation has nothing yet" />
        )}
      </div>
    </Scroller>
  );
}

export function AgentScreen({ name }: { name: string }) {
  const { value, error } = useLoaded(() => api.screen(name), name, lookMs.screen);
  return (
    <Scroller label="Screen">
      {error ? (
        <Empty title="Its screen cannot be shown">
          <p class="note">{error}</p>
        </Empty>
      ) : (
        value !== undefined && (
          <pre class="terminal" dir="ltr">
            {shown(value)}
          </pre>
        )
      )}
    </Scroller>
  );
}
