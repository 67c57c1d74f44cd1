import { moveForm } from "../editor/form";
import { setComment, useUnsent } from "../review/notes";
import { hasAttempts } from "../status";
import { useBoards } from "../store";
import { cardOf, useView } from "../view";

function handOver(from: string, to: string) {
  const { comments } = useUnsent.getState();
  setComment(to, [comments[from], comments[to]].filter(Boolean).join("\n\n"));
  setComment(from, "");
  moveForm(from, to);
  const { side, comparing } = useView.getState();
  if (side?.type === "edit" && side.card === from) {
    useView.setState({ side: { ...side, card: to } });
  } else if (comparing === from || cardOf(side) === from) {
    useView.setState({ side: { type: "card", card: to }, browsing: false });
  }
}

/** A kept attempt becomes its card under its own id, so what is open or typed there moves along. */
export function followKeptAttempts() {
  useBoards.subscribe(({ cards }, before) => {
    for (const { id, attempt } of before.attempts.values()) {
      if (attempt && cards.has(id)) handOver(attempt.of, id);
    }
    const { comparing } = useView.getState();
    const was = before.cards.get(comparing ?? "");
    const now = cards.get(comparing ?? "");
    if (was && !(now && hasAttempts(now))) useView.setState({ comparing: undefined });
  });
}
