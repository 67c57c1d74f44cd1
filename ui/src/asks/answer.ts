import { request } from "../api/client";
import type { Answer, Ask, InboxItem } from "../api/protocol";

export type AskItem = Omit<InboxItem, "title" | "card">;

export async function answerAsk({ session, id }: Pick<AskItem, "session" | "id">, answer: Answer) {
  await request("session.answer", { session, id, answer });
}

/** One line for a notification. */
export function summarise(ask: Ask): string {
  switch (ask.type) {
    case "approval":
      return `${ask.approval.question} ${ask.approval.label.subject}`;
    case "questions":
      return ask.questions.map(({ question }) => question).join(" ");
    case "plan":
      return `Accept the plan in ${ask.path}?`;
    case "terminal":
      return `Run this in your terminal? ${ask.command}`;
    case "pick":
    case "take_over":
      return ask.reason;
  }
}
