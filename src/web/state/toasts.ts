import { signal } from "@preact/signals";
import { messageOf } from "./api.ts";

const shownMs = 8_000;

interface Toast {
  text: string;
  /** It stays until it is closed. */
  bad: boolean;
}

export const toasts = signal<Toast[]>([]);

export function closeToast(closed: Toast): void {
  toasts.value = toasts.value.filter((it) => it !== closed);
}

export function toast(text: string, { bad = false } = {}): void {
  const made = { text, bad };
  toasts.value = [...toasts.value.filter((it) => it.text !== text).slice(-2), made];
  if (!bad) setTimeout(closeToast, shownMs, made);
}

export const toastFailure = (error: unknown) => toast(messageOf(error), { bad: true });
