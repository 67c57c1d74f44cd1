/**
 * The branch, the config or any file may have changed. All that shows those reloads when the window
 * gets the focus back from another program, and a terminal or a save stands for one.
 */
export function announceDiskChange() {
  dispatchEvent(new Event("focus"));
}

/** Calls `listener` at each of those moments, until the returned function is called. */
export function onDiskChange(listener: () => void): () => void {
  addEventListener("focus", listener);
  return () => removeEventListener("focus", listener);
}
