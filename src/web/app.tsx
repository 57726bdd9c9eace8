import { useEffect } from "preact/hooks";
import { Messages } from "./messages/messages.tsx";
import { Empty, Heading, OperatorHint } from "./parts/bits.tsx";
import { IconButton } from "./parts/buttons.tsx";
import { dialog } from "./parts/dialog.tsx";
import { MemberScreen } from "./screens/member.tsx";
import { RoomScreen } from "./screens/room.tsx";
import { Sidebar, Tabs } from "./screens/sidebar.tsx";
import { SignIn } from "./screens/sign-in.tsx";
import { TaskScreen } from "./screens/task.tsx";
import { TasksScreen } from "./screens/tasks.tsx";
import { TeamScreen } from "./screens/team.tsx";
import { token } from "./state/api.ts";
import { trouble } from "./state/live.ts";
import { isLoaded, memberNamed, needsYou, operator } from "./state/overview.ts";
import { hrefOf, type Route, route } from "./state/route.ts";
import { closeToast, toasts } from "./state/toasts.ts";

const othersMail = <OperatorHint to="read what others write to each other" />;

function Screen({ route: { screen, about = "", at, tab } }: { route: Route }) {
  const key = hrefOf({ screen, about, at });
  switch (screen) {
    case "team":
    case "chats":
      return <TeamScreen />;
    case "tasks":
      return <TasksScreen />;
    case "task":
      return <TaskScreen key={key} id={about} />;
    case "to": {
      const member = memberNamed(about);
      return member ? (
        <MemberScreen key={key} member={member} at={at} tab={tab} />
      ) : (
        <RoomScreen key={key} name={about} at={at} />
      );
    }
    case "traffic":
      return (
        <>
          <Heading
            title="All traffic"
            note={
              operator.value ? "Every room, and everyone's direct messages" : "Every room, and your direct messages"
            }
          />
          {othersMail}
          <Messages key={key} view={{}} empty={<Empty title="No messages yet" />} />
        </>
      );
    case "thread":
      return (
        <>
          <Heading title="Thread" back={{ screen: "chats" }} />
          <Messages key={key} view={{ thread: about }} empty={<Empty title="No messages yet" />} />
        </>
      );
    case "search":
      return (
        <>
          <Heading title="Search" note={about} back={{ screen: "chats" }} />
          {othersMail}
          <Messages key={key} view={{ search: about }} empty={<Empty title="Nothing matches" />} />
        </>
      );
  }
}

function Title() {
  const count = isLoaded.value ? needsYou.value : 0;
  const title = token.value ? `${count > 0 ? `(${count}) ` : ""}Belay` : "Signed out · Belay";
  useEffect(() => {
    document.title = title;
  }, [title]);
  return null;
}

function Toasts() {
  return (
    <div class="toasts" role="status">
      {toasts.value.map((it) => (
        <p key={it.text} class={it.bad ? "toast bad" : "toast"}>
          <span>{it.text}</span>
          <IconButton icon="close" label="Close" run={() => closeToast(it)} />
        </p>
      ))}
    </div>
  );
}

function SignedIn() {
  return (
    <div class="app" data-screen={route.value.screen}>
      {trouble.value && (
        <p class="trouble" role="alert">
          {trouble.value}. Trying again…
        </p>
      )}
      {isLoaded.value && (
        <>
          <button type="button" class="button skip" onClick={() => document.querySelector("main")?.focus()}>
            Skip to the content
          </button>
          <Sidebar />
          <main tabIndex={-1}>
            <Screen route={route.value} />
          </main>
          <Tabs />
          {dialog.value}
          <Toasts />
        </>
      )}
    </div>
  );
}

export function App() {
  return (
    <>
      <Title />
      {token.value ? <SignedIn /> : <SignIn />}
    </>
  );
}
