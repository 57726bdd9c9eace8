/** The notice that an agent has left a question unanswered. It has no `replyTo`, so its wording identifies it. */
import type { Message } from "../hub.ts";
import { systemName } from "../names.ts";

export const silenceOn = (question: string) => `has stopped without replying to ${question}`;

export const isSilenceOn = (question: string, { from, body }: Message) =>
  from === systemName && body.startsWith(silenceOn(question), body.indexOf(" ") + 1);
