import { sameName } from "../../hub/names.ts";
import type { Conversation } from "../../serve/page/shapes.ts";
import { showKeys } from "../keys.ts";
import { Avatar, Count } from "../parts/bits.tsx";
import { IconButton } from "../parts/buttons.tsx";
import { openDialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { draftIn, slotsWithDrafts } from "../state/drafts.ts";
import { canNotify, notifying, toggleNotifying } from "../state/notifications.ts";
import {
  conversationNamed,
  conversations,
  me,
  memberNamed,
  needsYou,
  operator,
  rooms,
  unclosedTasks,
} from "../state/overview.ts";
import { go, hrefOf, hrefTo, route } from "../state/route.ts";
import { signOut } from "../state/session.ts";
import { hasNewPosts, NewRoomDialog } from "./room.tsx";

const labels = { team: "Team", chats: "Chats", tasks: "Tasks", traffic: "All traffic" };

function Section({ screen }: { screen: keyof typeof labels }) {
  const unread = () => conversations.value.reduce((sum, it) => sum + it.unread, 0);
  const count = { team: () => needsYou.value, chats: unread, tasks: () => unclosedTasks.value, traffic: () => 0 }[
    screen
  ]();
  return (
    <a href={hrefOf({ screen })} aria-current={route.value.screen === screen ? "page" : undefined}>
      <Icon name={screen} />
      <span class="name">{labels[screen]}</span>
      <Count of={count} urgent={screen === "team"} />
    </a>
  );
}

function Place({ name, conversation }: { name: string; conversation?: Conversation }) {
  const { screen, about = "" } = route.value;
  const { kind, unread = 0, removed } = conversation ?? {};
  const isNew = conversation && hasNewPosts(conversation);
  const tag = draftIn(name).text ? "draft" : removed ? "removed" : isNew && "new posts";
  return (
    <a
      class={unread > 0 || isNew ? "place unread" : "place"}
      href={hrefTo(name)}
      data-item
      aria-current={screen === "to" && sameName(about, name) ? "page" : undefined}
    >
      {kind === "room" ? <Icon name="room" /> : kind === "system" ? <Icon name="bell" /> : <Avatar name={name} />}
      <span class="name">{kind === "system" ? "Notices" : name}</span>
      {tag && <span class="tag">{tag}</span>}
      <Count of={unread} />
    </a>
  );
}

/** A draft that belongs to no listed conversation. */
function LoneDraft({ slot }: { slot: string }) {
  if (!slot.startsWith("/")) return <Place name={memberNamed(slot)?.name ?? slot} />;
  const about = slot.slice(1);
  return (
    <a class="place" href={hrefOf(about ? { screen: "thread", about } : { screen: "traffic" })} data-item>
      <Icon name="reply" />
      <span class="name">A reply</span>
      <span class="tag">draft</span>
    </a>
  );
}

function search(event: Event): void {
  event.preventDefault();
  const about = String(new FormData(event.target as HTMLFormElement).get("words")).trim();
  if (about) go({ screen: "search", about });
}

export function Sidebar() {
  const direct = conversations.value.filter(({ kind }) => kind !== "room");
  const drafts = slotsWithDrafts().filter((slot) => !conversationNamed(slot));
  return (
    <nav class="sidebar" aria-label="Conversations">
      <p class="brand">
        <img src="assets/icon.svg" alt="" width="26" height="26" />
        Belay
      </p>
      <search>
        <form onSubmit={search}>
          <Icon name="search" />
          <input id="words" name="words" type="search" placeholder="Search messages" aria-label="Search messages" />
        </form>
      </search>
      <div class="sections">
        <Section screen="team" />
        <Section screen="tasks" />
        <Section screen="traffic" />
      </div>
      <div class="places" data-list>
        <div class="group">
          <h2>Rooms</h2>
          <IconButton icon="plus" label="New room" run={() => openDialog(<NewRoomDialog />)} />
        </div>
        {rooms.value.map((it) => (
          <Place key={it.name} name={it.name} conversation={it} />
        ))}
        {rooms.value.length === 0 && <p class="note">A room reaches several agents at once.</p>}
        <div class="group">
          <h2>Direct</h2>
        </div>
        {direct.map((it) => (
          <Place key={it.name} name={it.name} conversation={it} />
        ))}
        {drafts.map((slot) => (
          <LoneDraft key={slot} slot={slot} />
        ))}
        {direct.length + drafts.length === 0 && <p class="note">Pick anyone under Team to write to them.</p>}
      </div>
      <div class="account">
        <Avatar name={me.value} />
        <p class="name">
          <b id="me">{me.value}</b>
          <span class="note">{operator.value ? "operator" : "member"}</span>
        </p>
        {canNotify && (
          <IconButton icon="bell" label="Notify me of new needs" pressed={notifying.value} run={toggleNotifying} />
        )}
        <IconButton icon="keys" label="Keys" run={showKeys} />
        <IconButton icon="out" label="Sign out" run={signOut} />
      </div>
    </nav>
  );
}

/** A phone's way between the screens. */
export function Tabs() {
  return (
    <nav class="tabbar" aria-label="Screens">
      <Section screen="team" />
      <Section screen="chats" />
      <Section screen="tasks" />
      <Section screen="traffic" />
    </nav>
  );
}
