import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const TEAS = ["Sencha", "Assam", "Oolong", "Rooibos", "Keemun"];

const FEED = TEAS.map(
  (tea, number) => `<article><a href="/by/${number}">Writer ${number}</a> <time>3 May</time>
    <button>Like (${number})</button><h2><a href="/posts/${number}">How to brew ${tea}</a></h2>
    <p>The water, the leaves and the time that ${tea} asks for.</p></article>`,
).join("");

function form(title: string, button: string, fields: string[]): string {
  const field = (name: string) =>
    `<p><label>${name} <input name="${name}" type="${name === "Password" ? name : "text"}"></label>`;
  return `<h1>${title}</h1><form method="post">${fields.map(field).join("")}<button>${button}</button></form>`;
}

const PAGES: Record<string, string> = {
  "/": `<h1>Latest posts</h1>${FEED}`,
  "/register": form("Join us", "Create account", ["Username", "Email", "Password"]),
  "/login": form("Welcome back", "Enter", ["Email", "Password"]),
  "/editor": form("Write", "Publish", ["Title", "Summary", "Text", "Tags"]),
};

/** A blog at which one registers, signs in and posts. */
export class Blog {
  readonly posts: Record<string, string>[] = [];
  url = "";
  private account?: Record<string, string>;
  private readonly server = createServer();

  static async start(): Promise<Blog> {
    const blog = new Blog();
    blog.server.on("request", (request, response) => {
      if (request.method === "POST") {
        void blog.submit(request).then((headers) => response.writeHead(303, headers).end());
      } else {
        response.writeHead(200, { "content-type": "text/html" }).end(blog.page(request));
      }
    });
    await once(blog.server.listen(0, "127.0.0.1"), "listening");
    blog.url = `http://127.0.0.1:${(blog.server.address() as AddressInfo).port}/`;
    return blog;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private page({ url = "/", headers }: IncomingMessage): string {
    const links = headers.cookie
      ? `<a href="/editor">New post</a> <a href="/settings">Settings</a>`
      : `<a href="/login">Sign in</a> <a href="/register">Sign up</a>`;
    const { Title, Text } = this.posts.at(-1) ?? {};
    return `<!doctype html><title>Steeped</title><link rel="icon" href="data:,">
      <nav><a href="/">Home</a> ${links}</nav>
      <main>${PAGES[url] ?? `<h1>Published: ${Title}</h1><p>${Text}</p>`}</main>`;
  }

  private async submit(request: IncomingMessage): Promise<Record<string, string>> {
    const sent = Object.fromEntries(new URLSearchParams(await text(request)));
    if (request.url === "/register") {
      this.account = sent;
    } else if (request.url === "/editor" && request.headers.cookie) {
      this.posts.push(sent);
      return { location: "/posts/new" };
    } else if (sent.Email === this.account?.Email && sent.Password === this.account?.Password) {
      return { location: "/", "set-cookie": "member=yes" };
    }
    return { location: "/login" };
  }
}
