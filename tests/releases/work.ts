// Work that leaves every kind of event, and a row in every table.

import { expect } from "@playwright/test";
import type * as api from "../../ui/src/api/protocol.ts";
import { call, type Reply, type ScriptedModel } from "../ui/support/model.ts";
import type { Porthole } from "../ui/support/porthole.ts";

const DONE: Reply = { text: "Done." };
const REFUSAL: Reply = { error: { status: 400, message: "No such kettle" } };
const DOT = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=";

const bash = (command: string) => call("bash", { command });
const write = (filePath: string, content: string) => call("write", { filePath, content });

export class Work {
  private session?: string;
  private readonly project: string;

  constructor(
    private readonly porthole: Porthole,
    private readonly model: ScriptedModel,
  ) {
    this.project = porthole.project;
  }

  async trust(): Promise<void> {
    const { trust } = await this.porthole.request("project.open", { path: this.project });
    if (trust.type !== "untrusted") throw new Error("The project's settings should need trust");
    const { fingerprint } = trust;
    await this.porthole.request("project.trust", { path: this.project, fingerprint });
  }

  async asksAndSubagents(): Promise<void> {
    const options = [{ label: "Green", description: "Not oxidised" }, { label: "Black" }];
    const task = { description: "Taste", prompt: "Taste it", subagent_type: "taster" };
    await this.begin("Plan the menu, héron ☕", [
      { ...call("todowrite", { todos: [{ content: "List the teas" }] }), reasoning: "A list." },
      call("skill", { name: "timing" }),
      call("tool_search", { query: "select:batch" }),
      call("batch", { invocations: [{ tool_name: "read", input: { filePath: "teas.txt" } }] }),
      call("script", { code: "return 6 * 7" }),
      call("read", { filePath: "absent.txt" }),
      { text: "Cast it as any." },
      call("question", { questions: [{ question: "Which tea?", options }] }),
      bash("echo asked once"),
      bash("echo asked twice"),
      call("bash", { command: "uname -s", network: true }),
      call("task", task),
      { text: "Grassy." },
      call("reviewer", { prompt: "Is it sound?" }),
      call("task", { ...task, background: true }),
      ...[DONE, DONE, DONE],
    ]);
    await this.answer({ type: "choices", choices: [["Green"]] }, "Add oolong too");
    await this.answer({ type: "allow" });
    await this.answer({ type: "refuse", reason: "Once is enough" });
    await this.answer({ type: "always" });
    await this.ended();
    await this.porthole.request("session.rename", { session: this.id(), title: "The menu" });
    await this.porthole.request("session.fork", { session: this.id() });
  }

  async plansAndLoops(): Promise<void> {
    const filePath = ".porthole/plans/tea.md";
    const text = "# Tea\n\n1. Buy leaves\n2. Brew them\n";
    const steps = [write(filePath, text), call("plan_exit", { filePath }), DONE];
    await this.begin("Plan the tea", steps, { mode: "plan" });
    await this.answer({ type: "plan", text, asCards: true });
    await this.ended();
    await this.begin("Make tea", [call("loop_next", {}), DONE, DONE], { loop: "tea" });
    await this.ended();
  }

  async turnsThatEndBadly(): Promise<void> {
    await this.begin("Fail", [call("escalate", { reason: "A race" }), REFUSAL]);
    await this.ended();
    await this.send("Wait", [bash("echo asked and stopped")]);
    await this.openAsk();
    await this.porthole.request("session.stop", { session: this.id() });
  }

  /** Needs a low threshold of compaction. */
  async longSession(): Promise<void> {
    const think = (n: number) => call("think", { thought: `idea ${n}. `.repeat(500) });
    const read = (offset: number) => call("read", { filePath: "long.txt", offset });
    await this.begin("Think", [read(200), read(201), think(1), think(2), DONE]);
    await this.ended();
  }

  async proof(): Promise<void> {
    const { project } = this;
    await this.porthole.request("job.dev", { project });
    const steps: api.ProofStep[] = [
      { action: "reload" },
      { action: "fill", role: "textbox", name: "Quantity", value: "2" },
      { action: "press", key: "Tab" },
      { action: "hover", selector: "button" },
      { action: "click", role: "button", name: "Update" },
      { action: "expect", selector: "#error", absent: true },
      { action: "expect", selector: "#total", style: { display: "block" } },
      { action: "expect", noConsoleErrors: true },
      { action: "expect", selector: "#total", text: "24" },
    ];
    // Nothing listens there, so a replay takes the project's dev server.
    const proof = { url: "http://127.0.0.1:5199/", author: "person" as const, steps };
    const report = await this.porthole.request("proof.add", { project, name: "total", proof });
    const own = { action: "save", name: "field", url: proof.url, steps: steps.slice(1, 2) };
    own.steps.push({ action: "expect", selector: "#q", value: "2" });
    const replies = [call("proof", own), DONE, bash("sed -i s/13/12/ till.html"), DONE];
    const attachments = [{ type: "proof" as const, report }, ...(await this.attachments())];
    await this.begin("The total is wrong", replies, { gate: "grep '12' till.html" }, attachments);
    await this.ended();
    this.commit("Mend the total");
  }

  async board(): Promise<void> {
    const { project, porthole } = this;
    const board = await porthole.request("board.add", { project, name: "Later" });
    const edit = { type: "add_lane" as const, name: "Urgent", before: null };
    await porthole.request("board.edit", { board: board.id, edit });
    const add = (fields: api.CardFields) => porthole.request("card.add", { project, fields });
    const scope = { files: ["*.txt"], context: ["teas.txt"], readOnly: ["serve.mjs"] };
    const choices = { gate: "test -f teas.txt", maxSteps: 20, maxCost: 2.5 };
    const attachments = await this.attachments();
    const rich = await add({ title: "Sell cups", body: "**Blue**", labels: ["shop"], attachments });
    await porthole.request("card.comment", { card: rich.id, text: "Ask the potter" });
    await porthole.request("card.delete", { card: (await add({ title: "A mistake" })).id });

    const merged = await add({ title: "Add hours", choices, scope });
    await this.runCard(merged, [write("hours.txt", "9 to 5\n"), DONE]);
    const lines = [{ place: { path: "hours.txt", line: 1, removed: false }, text: "Until 6" }];
    this.model.reply(bash("sed -i s/5/6/ hours.txt"), DONE);
    await porthole.request("card.sendBack", { card: merged.id, text: "Longer", lines });
    await this.atRest(merged);
    await porthole.request("card.merge", { card: merged.id, overrideGate: false });

    const failed = await add({ title: "Break the kettle" });
    await this.runCard(failed, [REFUSAL]);
    const reviewed = await add({ title: "Add prices", choices });
    await this.runCard(reviewed, [write("prices.txt", "sencha 12\n"), DONE]);
    await add({ title: "Print prices", after: [reviewed.number] });
  }

  async routinesAndChannels(): Promise<void> {
    const { project, porthole } = this;
    const routine = { schedule: "0 9 29 2 *", prompt: "Check the prices", choices: {} };
    for (const [name, paused] of [["prices", false] as const, ["stock", true] as const]) {
      const saved = { ...routine, name, paused, asCard: paused };
      await porthole.request("routine.save", { project, routine: saved });
    }
    const post = (kind: string, text: string) => call("insight", { kind, text });
    this.model.reply(post("blocker", "Which currency?"), post("progress", "Half done"), DONE);
    const run = await porthole.request("routine.run", { project, name: "prices" });
    this.session = run.session ?? undefined;
    await this.ended();
    await porthole.request("channel.send", { project, channel: "shop", text: "Ship on Friday" });
  }

  /** Its last turn is still there to undo. */
  async edits(): Promise<void> {
    const edit = { filePath: "teas.txt", oldString: "assam", newString: "darjeeling" };
    const steps = [call("read", { filePath: "teas.txt" }), call("edit", edit)];
    await this.begin("Edit the teas", [...steps, write("scrap.txt", "scrap\n"), DONE]);
    await this.ended();
    const session = this.id();
    await this.porthole.request("changes.undo", { session, scope: "both" });
    await this.porthole.request("changes.redo", { session });
    await this.porthole.request("changes.revert", { session, path: "scrap.txt" });
    await this.send("Add rooibos", [bash("echo rooibos >> teas.txt"), DONE]);
    await this.ended();
    this.commit("Change the teas");
  }

  private commit(message: string): void {
    this.porthole.git("add", ".");
    this.porthole.git("commit", "--quiet", `--message=${message}`);
  }

  private async attachments(): Promise<api.Attachment[]> {
    const image = await this.porthole.request("blob.put", { base64: DOT });
    const source = { path: "till.html", line: 3 };
    const styles = [{ property: "color", value: "teal" }];
    const pick: api.Pick = {
      url: "http://127.0.0.1:5199/",
      role: "paragraph",
      text: "26",
      selector: "#total",
      html: '<p id="total">26</p>',
      bounds: { x: 8, y: 40.5, width: 200, height: 18 },
      source,
      components: [{ name: "Till", usedAt: source }],
      styles,
      rules: [{ selector: "p", declarations: styles, source }],
      region: null,
      picture: image,
    };
    const stack = [{ function: "update", url: pick.url, line: 2, column: 17 }];
    const entry = { id: 1, level: "error" as const, text: "No q", count: 2, stack, source, at: 1 };
    return [
      { type: "image", image },
      { type: "pick", pick },
      { type: "console", entry },
    ];
  }

  private async runCard(card: api.Card, replies: Reply[]): Promise<void> {
    this.model.reply(...replies);
    await this.porthole.request("card.run", { card: card.id });
    await this.atRest(card);
  }

  private async atRest({ id }: api.Card): Promise<void> {
    const status = async () => {
      const { cards } = await this.porthole.request("board.list", { project: this.project });
      return cards.find((card) => card.id === id)?.run.status.type;
    };
    await expect.poll(status).toMatch(/review|failed/);
  }

  private id(): string {
    if (!this.session) throw new Error("No chat was begun");
    return this.session;
  }

  private begin(...turn: Parameters<Work["send"]>): Promise<void> {
    this.session = undefined;
    this.model.forget();
    return this.send(...turn);
  }

  private async send(
    text: string,
    replies: Reply[],
    choices: api.TurnOptions = {},
    attachments: api.Attachment[] = [],
  ): Promise<void> {
    this.model.reply(...replies);
    const { project, session } = this;
    const files = attachments.length > 0 ? ["teas.txt"] : [];
    const request = { project, session, prompt: { text, attachments }, files, choices };
    this.session = (await this.porthole.request("session.send", request)).id;
  }

  private async lastEvent(): Promise<api.Event | undefined> {
    const records = await this.porthole.request("session.records", { session: this.id() });
    return records.at(-1)?.event;
  }

  private async ended(): Promise<void> {
    await expect.poll(() => this.lastEvent()).toMatchObject({ type: "turn_ended" });
  }

  private async openAsk(): Promise<string> {
    await expect.poll(() => this.lastEvent()).toMatchObject({ type: "asked" });
    return ((await this.lastEvent()) as { id: string }).id;
  }

  private async answer(answer: api.Answer, meanwhile?: string): Promise<void> {
    const id = await this.openAsk();
    if (meanwhile) await this.send(meanwhile, []);
    await this.porthole.request("session.answer", { session: this.id(), id, answer });
  }
}
