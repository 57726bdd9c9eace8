import { render } from "preact";
import { App } from "./app.tsx";
import { keepFocusNear } from "./focus.ts";
import { startKeys } from "./keys.ts";
import { stayCurrent } from "./state/live.ts";
import { startNotifying } from "./state/notifications.ts";
import { signIn } from "./state/session.ts";

const root = document.getElementById("root") as HTMLElement;
const signedIn = await signIn();
render(<App />, root);
if (signedIn) {
  void stayCurrent();
  startKeys();
  startNotifying();
  keepFocusNear(root);
}
