/** The first screen: what needs the person, and then what everyone is doing. */
import type { Colleague } from "../../serve/page/shapes.ts";
import { Age, Avatar, Empty, Heading, OperatorHint, Scroller, State } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { Dialog, openDialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { alertsFailing, calls, looping, needs, needsYou, outage, summary, team } from "../state/overview.ts";
import { hrefTo } from "../state/route.ts";
import { callTitle, counted, shown, stateWord } from "../text/words.ts";
import { NeedCard } from "./need.tsx";

/** A reason or a command can be of any length, and a row has one line. */
const noteCharactersMax = 200;

function HowToStart() {
  return (
    <>
      <p class="note">In your project's folder, on the hub's machine:</p>
      <pre class="command">{"belay setup\nbelay pane start builder --host claude"}</pre>
      <p class="note">
        It shows here as soon as it starts. For a whole team, use <code>belay up</code>.
      </p>
    </>
  );
}

function CallCard({
  name,
  from,
  title,
  detail,
  since,
  at,
}: {
  name: string;
  from: string;
  title: string;
  detail: string;
  since: string | null;
  at?: number;
}) {
  return (
    <a class="card call" href={hrefTo(name, at)} data-item>
      <Avatar name={from} />
      <div class="titles">
        <p class="title">{title}</p>
        <p class="detail" dir="auto">
          {detail}
        </p>
      </div>
      <Age since={since} />
    </a>
  );
}

function NeedsYou() {
  return (
    <section class="needs" data-list>
      <h2>Needs you</h2>
      {outage.value && (
        <p class="warning">
          <span>
            {shown(outage.value).replace(/^./, (first) => first.toUpperCase())}. To bring it back, run{" "}
            <code>belay up</code> in its folder.
          </span>
        </p>
      )}
      {alertsFailing.value && (
        <p class="warning">
          <span>
            An alert could not be sent. See <code>belay doctor</code>.
          </span>
        </p>
      )}
      {needs.value.map((need) => (
        <NeedCard key={need.id} need={need} />
      ))}
      {needs.value.length > 0 && <OperatorHint to="see what a request is about, and answer it" />}
      {calls.value.map((call) => (
        <CallCard key={call.name} {...call} title={callTitle(call)} detail={call.excerpt} />
      ))}
      {looping.value.map(({ name }) => (
        <CallCard
          key={`loop ${name}`}
          name={name}
          from={name}
          title={`${name} is in a loop`}
          detail="Its mail is held back. Write to it to go on."
          since={null}
        />
      ))}
      {needsYou.value === 0 && (
        <p class="card calm">
          <Icon name="check" />
          Nothing needs you.
        </p>
      )}
    </section>
  );
}

function noteOn({ waitsFor: [first], tool, state, reason, branch, dir }: Colleague): string {
  const note = first && state === "idle" ? `waits for ${first.name}` : (tool ?? reason ?? branch ?? dir ?? "");
  return shown(note.slice(0, noteCharactersMax));
}

function Row({ member }: { member: Colleague }) {
  const { name, host, machine, since, unread, tasks } = member;
  const load = [tasks.length > 0 && counted(tasks.length, "task"), unread > 0 && `${unread} unread`];
  return (
    <a class="member" href={hrefTo(name)} data-item>
      <Avatar name={name} />
      <span class="who">
        <b>{name}</b> <span class="note">{shown([host, machine].filter(Boolean).join(" on "))}</span>
      </span>
      <State word={stateWord(member)} />
      <span class="doing">{noteOn(member)}</span>
      <span class="load">{load.filter(Boolean).join(", ")}</span>
      <Age since={since} />
    </a>
  );
}

function Rows({ title, members }: { title: string; members: Colleague[] }) {
  if (members.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <div class="card rows" data-list>
        {members.map((member) => (
          <Row key={member.name} member={member} />
        ))}
      </div>
    </section>
  );
}

export function TeamScreen() {
  const {
    agents = [],
    ended = [],
    people = [],
  } = Object.groupBy(team.value, ({ human, state }) => (human ? "people" : state === "ended" ? "ended" : "agents"));
  return (
    <>
      <Heading title="Team" note={summary.value}>
        <Button
          run={() =>
            openDialog(
              <Dialog title="Start an agent">
                <HowToStart />
              </Dialog>,
            )
          }
        >
          <Icon name="plus" />
          Add an agent
        </Button>
      </Heading>
      <Scroller label="The team">
        <div class="page">
          <NeedsYou />
          {agents.length === 0 && (
            <div class="card">
              <Empty title="No agents are running">
                <HowToStart />
              </Empty>
            </div>
          )}
          <Rows title="Agents" members={agents} />
          <Rows title="People" members={people} />
          <Rows title="Ended" members={ended} />
        </div>
      </Scroller>
    </>
  );
}
