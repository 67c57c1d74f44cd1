import type { MouseEvent } from "react";

/**
 * For `onClickCapture`, where the first half of a double click can put another button under the
 * pointer.
 */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail > 1) event.stopPropagation();
}
