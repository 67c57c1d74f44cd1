import { useEffect } from "react";
import { sendInput } from "./commands";
import { useBrowser } from "./store";

/** The user took over merely by using the page, so turning to something else hands it back. */
let tookOverInPassing = false;

export function takeOver() {
  tookOverInPassing = false;
  sendInput({ type: "take_over" });
}

export function takeOverInPassing() {
  if (useBrowser.getState().state?.control.type === "person") return;
  tookOverInPassing = true;
  sendInput({ type: "take_over" });
}

export function handBack() {
  tookOverInPassing = false;
  sendInput({ type: "hand_back" });
}

function endPassingTakeOver() {
  const control = useBrowser.getState().state?.control;
  const wasAskedFor = control?.type === "person" && control.reason !== null;
  if (tookOverInPassing && !wasAskedFor) handBack();
}

/** Going to another program, such as a password manager, does not count as leaving. */
export function useHandBackOnLeaving(visible: boolean) {
  useEffect(() => {
    if (!visible) return;
    const onFocus = ({ target }: FocusEvent) => {
      const staysInPanel = target instanceof Element && target.closest(".browser-panel, .menu");
      if (!staysInPanel) endPassingTakeOver();
    };
    document.addEventListener("focusin", onFocus);
    return () => {
      document.removeEventListener("focusin", onFocus);
      endPassingTakeOver();
    };
  }, [visible]);
}
