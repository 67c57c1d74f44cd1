/** The user's config, beside the scripted model. */
export const USER_SETTINGS = {
  approval: "auto-edit",
  variant: "default",
  permission: { bash: { "git push *": "deny", "echo asked*": "ask" }, webfetch: "ask" },
  tools: { computer: false },
  agent: {
    taster: { description: "Tastes", mode: "subagent", color: "teal", temperature: 0.2, steps: 9 },
  },
  default_agent: "build",
  command: { brew: { template: "Brew $ARGUMENTS", description: "Makes tea" } },
  delegate: { other: { command: ["another-agent", "--print"] } },
  builtin: { leftovers: false },
  reviewer: { model: "local/coder" },
  escalate: { model: "big/judge", enabled_for: ["build"] },
  model_swap: { models: [{ id: "big/judge", instruction: "For races" }] },
  stream_rules: [{ name: "no-any", condition: ["as any\\b"], guidance: "Type it." }],
  loops: {
    max_step_repeats: 3,
    tea: {
      description: "A pot of tea",
      steps: [
        { name: "boil", prompt: "Boil the water" },
        { name: "steep", prompt: "Steep the leaves" },
      ],
    },
  },
  perks: { build: ["channel", "routine"] },
  tray: true,
  internet: false,
  websearch: { engine: "searxng", url: "https://search.example.com" },
  mcp: { notes: { command: ["notes-server"], environment: { MODE: "read" }, enabled: false } },
  lsp: false,
  sandbox: { enabled: true, writable: [] },
  computer: { stop_key: "Ctrl+Alt+Q" },
  voice: { language: "de", whisper: "tiny" },
};

const SERVER = `import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const server = createServer((_, response) => {
  response.writeHead(200, { "content-type": "text/html" }).end(readFileSync("till.html"));
});
server.listen(process.env.PORT ?? 0, "127.0.0.1", () => {
  console.log(\`http://127.0.0.1:\${server.address().port}/\`);
});
`;

const TILL = `<label>Quantity <input id="q"></label>
<button onclick="total.textContent = q.value * 13">Update</button>
<p id="total"></p>
`;

const PROJECT_SETTINGS = `{
  // These wait for trust.
  "dev": "node serve.mjs",
  "kanban": { "parallel": 2, "setup": "" },
  "permission": { "bash": { "sed *": "allow" } },
}
`;

export const PROJECT_FILES = {
  "porthole.json": PROJECT_SETTINGS,
  "serve.mjs": SERVER,
  "till.html": TILL,
  "teas.txt": "sencha\nassam\n",
  "long.txt": "some words of filler in a line\n".repeat(400),
  ".porthole/skill/timing/SKILL.md": "---\ndescription: How long to steep\n---\nThree minutes.\n",
};
