/** All that the watchdog ever says to an agent. The fixed lines would be harmless even if a shell got them. */

const signature = "Belay watchdog:";

export const watchdogLines = {
  wake: `${signature} you have unread mail. If it did not come with this line, run belay inbox`,
  goOn: `${signature} the usage limit should have reset. Go on with your work.`,
  restarted: `${signature} you were restarted. If you were in the middle of something, check where it stands and go on.`,
  started: `${signature} you have just been started, and have no task yet. Wait for a prompt or for mail.`,
  back: `${signature} you have been started again, and were in the middle of nothing. Wait for a prompt or for mail.`,
} as const;

/** At four bytes each, still under the 128 KiB that Linux allows one argument. */
const taskCharactersMax = 30_000;

/** Opens a new conversation in place of a lost one. Behind these words, the task cannot pass for a flag or a command. */
export function freshStartPrompt(task: string | undefined): string {
  const lost = `${signature} you were restarted, and your conversation could not be resumed.`;
  if (!task) return lost;
  const text = task.slice(0, taskCharactersMax).toWellFormed().replaceAll("\0", " ");
  return `${lost} Check where your last task stands and go on. It was: ${text}`;
}

/** Such a prompt is neither a person's nor a task. */
export function isWatchdogPrompt(prompt: string): boolean {
  return prompt.trimStart().startsWith(signature);
}
