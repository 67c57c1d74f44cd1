import { WebLinksAddon } from "@xterm/addon-web-links";
import type { IBufferCellPosition, ILink, Terminal } from "@xterm/xterm";
import { openExternal, request } from "../api/client";
import { reportError } from "../components";
import { isMac, showShortcut } from "../lib/keys";
import { showTab } from "../shell/layout";
import { openFile } from "../shell/openFile";
import { showChatOf } from "./actions";
import { findPaths } from "./paths";
import { useTerminals } from "./store";

/** How far a wrapped line is followed, each way. */
const WRAPPED_ROWS = 4;
const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
/** A server that listens on every address often prints one of these. */
const EVERY_ADDRESS = ["0.0.0.0", "[::]"];

function tabOf(id: string) {
  return useTerminals.getState().tabs.find((tab) => tab.id === id);
}

/** A plain click selects, as in any terminal. */
function isFollowing(event: MouseEvent): boolean {
  return event.button === 0 && (isMac ? event.metaKey : event.ctrlKey);
}

async function openUrl(id: string, address: string): Promise<void> {
  const [url, tab] = [new URL(address), tabOf(id)];
  if (EVERY_ADDRESS.includes(url.hostname)) url.hostname = "localhost";
  if (!tab || !LOOPBACK.test(url.hostname)) return openExternal(address);
  await showChatOf(tab);
  showTab("browser");
  await request("terminal.openUrl", { id, url: url.href });
}

/** The whole line that a row is part of, and the cell of each of its UTF-16 units. */
function lineAt({ buffer: { active }, cols }: Terminal, row: number) {
  let [first, last] = [row, row];
  while (row - first < WRAPPED_ROWS && active.getLine(first)?.isWrapped) first--;
  while (last - row < WRAPPED_ROWS && active.getLine(last + 1)?.isWrapped) last++;
  let text = "";
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y <= last; y++) {
    const line = active.getLine(y);
    for (let x = 0; x < cols; x++) {
      const cell = line?.getCell(x);
      if (!cell || cell.getWidth() === 0) continue;
      text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, cells };
}

export function addLinks(terminal: Terminal, id: string) {
  const hover = (_: MouseEvent, target: string) =>
    terminal.element?.setAttribute("title", `${showShortcut("Mod")} click to open ${target}`);
  const leave = () => terminal.element?.removeAttribute("title");

  function followUrl(event: MouseEvent, address: string) {
    if (isFollowing(event)) openUrl(id, address).catch(reportError);
  }

  async function filesAt(row: number): Promise<ILink[]> {
    const { text, cells } = lineAt(terminal, row);
    const found = findPaths(text);
    if (found.length === 0) return [];
    const files = await request("terminal.files", { id, paths: found.map(({ path }) => path) });
    return found.flatMap(({ start, end, line, column }, index) => {
      const [path, from, to] = [files[index], cells[start], cells[end - 1]];
      if (!path || !from || !to) return [];
      const activate = (event: MouseEvent) =>
        isFollowing(event) && openFile({ path, line, column, session: tabOf(id)?.session });
      return { text: path, range: { start: from, end: to }, activate, hover, leave };
    });
  }

  terminal.options.linkHandler = { activate: followUrl, hover, leave };
  terminal.loadAddon(new WebLinksAddon(followUrl, { hover, leave }));
  terminal.registerLinkProvider({
    provideLinks: (row, give) => void filesAt(row - 1).then(give, () => give(undefined)),
  });
}
