import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Porthole's recorder hears a click before any of the page's listeners, and after its mouseup. */
const SCRIPT = `
  let released;
  addEventListener("mouseup", () => (released = performance.now()));
  addEventListener("click", ({ target }) => {
    const held = performance.now() - released;
    if (!target.matches("button")) return;
    fetch("/click?row=" + target.value + "&held=" + held).then((reply) => reply.text());
  }, true);
`;

function invoices(rows: number): string {
  const row = (number: number) =>
    `<tr><td>${number}<td><a href="/invoices/${number}">Invoice ${number}</a><td>Paid` +
    `<td><button value="${number}">Archive ${number}</button>`;
  return `<!doctype html><title>Invoices</title><link rel="icon" href="data:,">
    <script>${SCRIPT}</script>
    <h1>Invoices</h1><label>Filter <input></label>
    <table><tr><th>Number<th>Invoice<th>Status<th>Action
    ${Array.from({ length: rows }, (_, number) => row(number)).join("")}</table>`;
}

/** A page with a field and a table. Each row has a link and a button, whose clicks come here. */
export class Site {
  readonly clicks: { row: number; heldUpMs: number }[] = [];
  url = "";
  private readonly server = createServer();

  static async start(rows: number): Promise<Site> {
    const site = new Site();
    const html = invoices(rows);
    site.server.on("request", (request, response) => {
      const { pathname, searchParams: query } = new URL(request.url ?? "/", site.url);
      if (pathname === "/click") {
        site.clicks.push({ row: Number(query.get("row")), heldUpMs: Number(query.get("held")) });
      }
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
      response.end(pathname === "/" ? html : "");
    });
    await once(site.server.listen(0, "127.0.0.1"), "listening");
    site.url = `http://127.0.0.1:${(site.server.address() as AddressInfo).port}/`;
    return site;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
