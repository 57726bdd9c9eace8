import { sameName } from "../../hub/names.ts";
import type { Colleague } from "../../serve/page/shapes.ts";
import { Messages } from "../messages/messages.tsx";
import { Empty, Heading, OperatorHint, Scroller, State } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { openDialog } from "../parts/dialog.tsx";
import { needs, operator } from "../state/overview.ts";
import { hrefOf } from "../state/route.ts";
import { shown, stateWord } from "../text/words.ts";
import { AgentFacts, AgentScreen, ControlDialog, Transcript } from "./agent.tsx";
import { NeedCard } from "./need.tsx";
import { MarkAllRead } from "./room.tsx";

const tabs = { mail: "Mail", status: "Status", transcript: "Transcript", screen: "Screen" };

function Tab({ member, at, tab }: { member: Colleague; at?: number; tab: string }) {
  const { name } = member;
  if (tab === "transcript") return <Transcript name={name} />;
  if (tab === "screen") return <AgentScreen name={name} />;
  if (tab === "status") {
    return (
      <Scroller label="Status">
        <div class="page">
          <section class="needs" data-list>
            {needs.value
              .filter((need) => sameName(need.name ?? "", name))
              .map((need) => (
                <NeedCard key={need.id} need={need} />
              ))}
          </section>
          <AgentFacts member={member} />
        </div>
      </Scroller>
    );
  }
  return (
    <>
      <OperatorHint to={`read ${name}'s mail with others`} />
      <Messages
        view={{ name }}
        at={at}
        empty={<Empty title={operator.value ? "No messages yet" : "No messages between you yet"} />}
      />
    </>
  );
}

export function MemberScreen({ member, at, tab = "mail" }: { member: Colleague; at?: number; tab?: string }) {
  const { name, host, branch, pane, waiting, reason } = member;
  const offered = Object.entries(tabs).slice(0, operator.value && host ? undefined : 2);
  const control = (action: "restart" | "stop") => () => openDialog(<ControlDialog name={name} action={action} />);
  return (
    <>
      <Heading
        title={
          <>
            {name} <State word={stateWord(member)} />
          </>
        }
        note={shown(waiting ?? [host, branch, reason].filter(Boolean).join(" · "))}
        back={{ screen: "team" }}
      >
        <MarkAllRead name={name} />
        {pane && <Button run={control("restart")}>Restart…</Button>}
        {pane && member.state !== "ended" && <Button run={control("stop")}>Stop…</Button>}
      </Heading>
      <nav class="tabs" aria-label={name}>
        {offered.map(([id, label]) => (
          <a
            key={id}
            href={hrefOf({ screen: "to", about: name, tab: id })}
            aria-current={id === tab ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <Tab member={member} at={at} tab={tab} />
    </>
  );
}
