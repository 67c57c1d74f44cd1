import type { SpokenWord } from "../api/protocol";
import { interleave, markerOf, POINTING_SLACK_MS, requestsIn } from "../voice/interleave";
import { selections, selectionsMade } from "./selection";
import { getDesign, getItem, updateDesign, updateItem, useDesignView } from "./store";

/** Without an item, or while the items are being sent, the words are about the whole. */
function addWords(key: string, id: string | undefined, words: string) {
  const item = useDesignView.getState().progress ? undefined : getItem(key, id);
  const after = (written: string) => (written ? `${written} ${words}` : words);
  if (item) updateItem(key, item.id, { note: after(item.note.trimEnd()) });
  else updateDesign(key, { message: after(getDesign(key).message) });
}

/** Each sentence becomes a note on what was clicked during it, or else on what was selected. */
export async function takeSpokenNote(key: string, words: SpokenWord[]): Promise<void> {
  await selectionsMade();
  const from = (words[0]?.at ?? 0) - POINTING_SLACK_MS;
  const until = (words.at(-1)?.at ?? 0) + POINTING_SLACK_MS;
  const clicks = selections.flatMap(({ id, at }) => {
    const item = getItem(key, id);
    return item?.type === "pin" && at >= from && at <= until ? { id, at, pick: item.pick } : [];
  });
  if (clicks.length === 0) {
    const selected = selections.findLast(({ at }) => at <= until)?.id;
    return addWords(key, useDesignView.getState().selected && selected, interleave(words, []));
  }
  const picks = clicks.map(({ pick }) => pick);
  for (const { text, picks: named } of requestsIn(interleave(words, clicks), picks)) {
    // Each element that a sentence names is sent with it, and the others keep their names there.
    for (const pick of new Set(named)) {
      const note = text.replaceAll(` ${markerOf(pick)}`, "").replaceAll("\n", " ");
      addWords(key, clicks.find((click) => click.pick === pick)?.id, note);
    }
  }
}
