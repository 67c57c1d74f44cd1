import { useState } from "react";
import { Confirm } from "../components";

/** Gives a way to close a dialog that first asks, if something was typed into it. */
export function useDiscardQuestion(isEdited: boolean, onClose: () => void) {
  const [isAsking, setAsking] = useState(false);
  const question = isAsking && (
    <Confirm
      title="Discard your changes?"
      verb="Discard"
      action={() => Promise.resolve(onClose())}
      onClose={() => setAsking(false)}
    >
      They are not saved.
    </Confirm>
  );
  return { question, close: () => (isEdited ? setAsking(true) : onClose()) };
}
