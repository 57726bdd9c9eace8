import { Fragment } from "preact";
import { Dialog } from "../parts/dialog.tsx";

const keys = {
  n: "The next thing that needs you, or is unread",
  "[ ]": "Previous, next conversation",
  "k j": "Previous, next message or item",
  "r t": "Reply to that message; its thread",
  "i o y": "Its receipts; show all of it; copy it",
  c: "Write",
  "/": "Search",
  Esc: "Cancel the reply, or leave the box",
};

export function KeysDialog() {
  return (
    <Dialog title="Keys">
      <dl class="facts">
        {Object.entries(keys).map(([names, does]) => (
          <Fragment key={names}>
            <dt>
              {names.split(" ").map((name) => (
                <kbd key={name}>{name}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
