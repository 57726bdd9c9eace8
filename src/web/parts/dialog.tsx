import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../state/api.ts";
import { Button } from "./buttons.tsx";

export const dialog = signal<VNode>();

export function openDialog(content: VNode): void {
  dialog.value = content;
}

interface DialogProps {
  title: string;
  /** The words on the button that submits. Without them it only informs. */
  action?: string;
  danger?: boolean;
  /** The dialog closes if this succeeds, and otherwise says why not. */
  submit?(fields: FormData): Promise<unknown>;
  children: ComponentChildren;
}

export function Dialog({ title, action, danger, submit, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const [{ busy, error }, setProgress] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => element.current?.close();
  const closed = () => {
    dialog.value = undefined;
  };
  const send = (event: Event) => {
    event.preventDefault();
    if (busy) return;
    setProgress({ busy: true });
    submit?.(new FormData(event.target as HTMLFormElement)).then(close, (thrown) =>
      setProgress({ error: messageOf(thrown) }),
    );
  };
  return (
    <dialog ref={element} aria-labelledby="dialog-title" onClose={closed}>
      <form onSubmit={send}>
        <h2 id="dialog-title">{title}</h2>
        {children}
        {error && (
          <p class="error" role="alert">
            {error}
          </p>
        )}
        <div class="buttons">
          <Button run={close}>{action ? "Back" : "Close"}</Button>
          {action && (
            <button type="submit" class={danger ? "button danger" : "button primary"} aria-disabled={busy}>
              {action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
