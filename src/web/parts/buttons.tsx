import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { toastFailure } from "../state/toasts.ts";
import { copyText } from "../text/clipboard.ts";
import { Icon, type IconName } from "./icon.tsx";

const copiedMs = 1_500;

interface ButtonProps {
  /** While its promise is pending the button rests, and a failure is shown. */
  run(): unknown;
  class?: string;
  /** It can be focused, but not pressed. */
  resting?: boolean;
  label?: string;
  pressed?: boolean;
  /** The key that presses it while its message has the focus. */
  shortcut?: string;
  children: ComponentChildren;
}

export function Button({ run, resting, label, pressed, shortcut, children, class: kind = "button" }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const press = async () => {
    if (busy || resting) return;
    const done = run();
    if (!(done instanceof Promise)) return;
    setBusy(true);
    await done.catch(toastFailure);
    setBusy(false);
  };
  return (
    <button
      type="button"
      class={kind}
      aria-disabled={busy || resting}
      aria-label={label}
      aria-pressed={pressed}
      title={label}
      data-key={shortcut}
      onClick={press}
    >
      {children}
    </button>
  );
}

export function IconButton({ icon, ...rest }: Omit<ButtonProps, "children"> & { icon: IconName; label: string }) {
  return (
    <Button class="icon-button" {...rest}>
      <Icon name={icon} />
    </Button>
  );
}

export function CopyButton({
  label,
  text,
  shortcut,
}: {
  label: string;
  text(): string | Promise<string>;
  shortcut?: string;
}) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await copyText(await text());
    setCopied(true);
    setTimeout(setCopied, copiedMs, false);
  };
  return (
    <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} shortcut={shortcut} run={copy} />
  );
}
