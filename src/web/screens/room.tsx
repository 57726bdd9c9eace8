import { useEffect } from "preact/hooks";
import type { Colleague, Conversation } from "../../serve/page/shapes.ts";
import { markAllRead } from "../messages/marking.ts";
import { Messages } from "../messages/messages.tsx";
import { Empty, Heading } from "../parts/bits.tsx";
import { Button } from "../parts/buttons.tsx";
import { Dialog, openDialog } from "../parts/dialog.tsx";
import { api } from "../state/api.ts";
import { conversationNamed, isMe, me, team } from "../state/overview.ts";
import { go } from "../state/route.ts";
import { remember, stored } from "../state/storage.ts";
import { counted } from "../text/words.ts";

/** A heading has room for this many names. */
const namesMax = 6;

const lookedKey = (room: string) => `looked:${me.value}:${room}`.toLowerCase();

/** A room that the person is not in owes them nothing, so only this browser knows how far they have looked. */
export function hasNewPosts({ name, kind, members, last }: Conversation): boolean {
  return kind === "room" && !members.some(isMe) && last > Number(stored.value[lookedKey(name)] ?? 0);
}

function Choices({ among }: { among: Colleague[] }) {
  if (among.length === 0) return <p class="note">There is nobody else to add.</p>;
  return (
    <fieldset class="choices">
      <legend>Each gets a message that says so</legend>
      {among.map(({ name }) => (
        <label key={name}>
          <input type="checkbox" name="names" value={name} />
          {name}
        </label>
      ))}
    </fieldset>
  );
}

const chosen = (fields: FormData) => fields.getAll("names").map(String);

export function NewRoomDialog() {
  const make = async (fields: FormData) => {
    const { room } = await api.add(String(fields.get("room")), [me.value, ...chosen(fields)]);
    go({ screen: "to", about: room });
  };
  return (
    <Dialog title="New room" action="Make the room" submit={make}>
      <label>
        Name
        <input name="room" required autocomplete="off" autocapitalize="none" />
      </label>
      <Choices among={team.value.filter(({ name }) => !isMe(name))} />
    </Dialog>
  );
}

function AddDialog({ room: { name, members } }: { room: Conversation }) {
  return (
    <Dialog title={`Add to ${name}`} action="Add" submit={(fields) => api.add(name, chosen(fields))}>
      <p class="note">It has {members.join(", ") || "nobody"}.</p>
      <Choices among={team.value.filter((it) => !members.includes(it.name))} />
    </Dialog>
  );
}

export function MarkAllRead({ name }: { name: string }) {
  const conversation = conversationNamed(name);
  return conversation?.unread ? (
    <Button class="button quiet" run={() => markAllRead(conversation)}>
      Mark all read
    </Button>
  ) : null;
}

function noteOn({ kind, removed, members }: Conversation): string {
  if (removed) return "It has been removed, but its mail is still yours to read";
  if (kind === "system") return "What Belay has told you. What is still open is under Team";
  return members.length > namesMax ? counted(members.length, "member") : members.join(", ") || "Nobody is in it";
}

/** Also for Belay's notices, and for a name that has been removed. */
export function RoomScreen({ name, at }: { name: string; at?: number }) {
  const room = conversationNamed(name);
  const isLive = room?.kind === "room" && !room.removed;
  useEffect(() => {
    if (isLive) remember(lookedKey(name), String(room.last));
  }, [room?.last]);
  return (
    <>
      <Heading
        title={room?.kind === "system" ? "Notices" : (room?.name ?? name)}
        note={room && noteOn(room)}
        back={{ screen: "chats" }}
      >
        <MarkAllRead name={name} />
        {isLive && (
          <>
            {room.members.some(isMe) ? (
              <Button class="button quiet" run={() => api.leave(name)}>
                Leave
              </Button>
            ) : (
              <Button class="button primary" run={() => api.join(name)}>
                Join
              </Button>
            )}
            <Button run={() => openDialog(<AddDialog room={room} />)}>Add members</Button>
          </>
        )}
      </Heading>
      <Messages view={{ name }} at={at} empty={<Empty title="No messages yet" />} />
    </>
  );
}
