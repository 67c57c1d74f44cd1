import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import type { TerminalOutput } from "../api/protocol";
import { report } from "../components";
import { showShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import { Connection, toBinary } from "./connection";
import { routeKey } from "./keys";
import { addLinks } from "./links";
import { refreshAfterCommand } from "./refresh";
import { unfinishedLines, useDrawer, useTerminals, type Arrival } from "./store";
import { currentTheme, token } from "./theme";

const FONT_PIXELS = 13;
const SCROLLBACK_LINES = 10_000;
/** How long a new shell has to turn bracketed paste on, which shows that its prompt is there. */
const PROMPT_WAIT_MS = 3000;

/** What sudo and ssh say in a user namespace. */
const PRIVILEGE_ERROR =
  /"no new privileges" flag|sudo.* owned by uid|Bad owner or permissions on \/etc/;
/** Enter, Ctrl C and Ctrl U. */
const LINE_ENDS = ["\r", "\x03", "\x15"];

/** The emulator measures its cells once, so the font has to be there first. */
export async function loadFont(): Promise<void> {
  await document.fonts.load(`${FONT_PIXELS}px ${token("font-mono")}`).catch(() => undefined);
}

/** An escape in pasted text could end the bracketed paste, and run the rest. */
function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\t\r\n]/gu, "");
}

interface Listeners {
  onSelection: (text: string) => void;
  onPrivilegeError: () => void;
}

/** One terminal's screen and keyboard, joined to its shell. */
export class Emulator {
  readonly terminal: Terminal;
  readonly search = new SearchAddon();
  private readonly id: string;
  private readonly host: HTMLElement;
  private readonly listeners: Listeners;
  private readonly fitter = new FitAddon();
  private readonly connection: Connection;
  private readonly resizes = new ResizeObserver(() => this.fit());
  private readonly disposing = new AbortController();
  private replaysInFlight = 0;

  constructor(id: string, host: HTMLElement, listeners: Listeners) {
    [this.id, this.host, this.listeners] = [id, host, listeners];
    this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily: token("font-mono"),
      fontSize: FONT_PIXELS,
      minimumContrastRatio: 4.5,
      scrollback: SCROLLBACK_LINES,
      theme: currentTheme(),
      // A binary file would otherwise log a parser error for each stray byte.
      logLevel: "off",
    });
    const { terminal } = this;
    for (const addon of [this.fitter, this.search, new Unicode11Addon()]) terminal.loadAddon(addon);
    terminal.unicode.activeVersion = "11";
    terminal.open(host);
    const label = `Terminal input. ${showShortcut(SHORTCUTS.terminal)} leaves it`;
    terminal.textarea?.setAttribute("aria-label", label);
    addLinks(terminal, id);

    const forget = () =>
      useTerminals.setState(({ tabs }) => ({ tabs: tabs.filter((tab) => tab.id !== id) }));
    this.connection = new Connection(id, (binary, output) => this.draw(binary, output), forget);
    this.listen();
  }

  arrive({ command, takeKeys }: Arrival) {
    this.terminal.focus();
    const keys = takeKeys?.();
    if (keys) this.terminal.input(keys);
    if (command) this.typeAtPrompt(withoutControls(command).trim());
  }

  setScreenReader(isOn: boolean) {
    this.terminal.options.screenReaderMode = isOn;
  }

  dispose() {
    this.disposing.abort();
    this.resizes.disconnect();
    this.connection.close();
    this.terminal.dispose();
    unfinishedLines.delete(this.id);
  }

  private listen() {
    const { terminal, host } = this;
    const { signal } = this.disposing;
    terminal.attachCustomKeyEventHandler((event) => routeKey(event, terminal));
    terminal.onData((text) => this.type(text));
    terminal.onBinary((binary) => this.connection.write(binary));
    terminal.onSelectionChange(() => this.listeners.onSelection(terminal.getSelection()));
    this.resizes.observe(host);
    // Another window may have given the shell its own size.
    host.addEventListener("focusin", () => this.fit(), { signal });

    function paste(event: ClipboardEvent) {
      event.preventDefault();
      event.stopPropagation();
      terminal.paste(withoutControls(event.clipboardData?.getData("text/plain") ?? ""));
    }
    host.addEventListener("paste", paste, { capture: true, signal });

    const recolour = () => (terminal.options.theme = currentTheme());
    matchMedia("(prefers-color-scheme: light)").addEventListener("change", recolour, { signal });
  }

  private type(text: string) {
    const isSequence = text.startsWith("\x1b");
    // The queries in a replay were answered when they were first printed.
    if (isSequence && this.replaysInFlight > 0) return;
    if (text.endsWith("\r")) refreshAfterCommand();
    if (LINE_ENDS.some((end) => text.endsWith(end))) unfinishedLines.delete(this.id);
    else if (!isSequence || text.startsWith("\x1b[200~")) unfinishedLines.add(this.id);
    this.connection.write(toBinary(text));
  }

  private async draw(binary: string, { restart, isReplay }: TerminalOutput): Promise<void> {
    const { terminal } = this;
    if (restart) {
      terminal.write("\x1bc");
      terminal.resize(restart.columns, restart.rows);
    }
    if (!isReplay && PRIVILEGE_ERROR.test(binary)) this.listeners.onPrivilegeError();
    const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
    if (isReplay) this.replaysInFlight++;
    await new Promise<void>((resolve) => terminal.write(bytes, resolve));
    if (isReplay) this.replaysInFlight--;
    if (restart) this.fit();
  }

  private fit() {
    if (this.disposing.signal.aborted || this.host.clientHeight === 0) return;
    this.fitter.fit();
    const size = { columns: this.terminal.cols, rows: this.terminal.rows };
    this.connection.resize(size);
    useDrawer.setState({ size });
  }

  private typeAtPrompt(command: string) {
    const { terminal } = this;
    const finish = () => {
      parsed.dispose();
      clearTimeout(timer);
      if (this.disposing.signal.aborted) return;
      if (terminal.modes.bracketedPasteMode || !/[\t\r\n]/.test(command)) terminal.paste(command);
      else report("This shell would run a command of several lines at once, so it was not typed.");
    };
    const check = () => terminal.modes.bracketedPasteMode && finish();
    const parsed = terminal.onWriteParsed(check);
    const timer = setTimeout(finish, PROMPT_WAIT_MS);
    check();
  }
}
