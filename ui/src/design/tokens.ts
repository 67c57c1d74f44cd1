import { request } from "../api/client";
import type { DesignToken } from "../api/protocol";

const MAX_SHEETS = 20;
/** The theme's files are read again after this time, since the agent may have changed them. */
const FRESH_MS = 20_000;
const CONFIG = /(^|\/)tailwind\.config\.[cm]?[jt]s$/;

let cached: { project: string; at: number; tokens: Promise<DesignToken[]> } | undefined;

async function readTheme(project: string): Promise<DesignToken[]> {
  const find = (query: string) => request("project.files", { project, query });
  const read = (path: string) => request("project.source", { project, path }).catch(() => "");
  /** A package is in the `node_modules` of a folder above the file that uses it. */
  async function readPackaged(user: string, file: string): Promise<string> {
    const folder = user.replace(/[^/]*\/?$/, "");
    const text = await read(`${folder}node_modules/tailwindcss/${file}`);
    return text || !folder ? text : readPackaged(folder, file);
  }

  const [configs, styles] = await Promise.all([find("tailwind.config"), find(".css")]);
  const paths = styles.filter((path) => path.endsWith(".css")).slice(0, MAX_SHEETS);
  const sheets = await Promise.all(paths.map(read));
  const entry = paths[sheets.findIndex((css) => /@import\s+["']tailwindcss["'/]/.test(css))];
  if (entry) {
    const { tokensOfSheets } = await import("./tailwind");
    return tokensOfSheets(sheets, await readPackaged(entry, "theme.css"));
  }
  const config = configs.find((path) => CONFIG.test(path));
  if (!config) return [];
  const { tokensOfConfig } = await import("./tailwind");
  const defaults = await readPackaged(config, "stubs/config.full.js");
  const colors = await readPackaged(config, "src/public/colors.js");
  return tokensOfConfig(await read(config), defaults, colors);
}

/** Tailwind's theme, of which the page holds only the part that is in use. */
export function declaredTokens(project: string): Promise<DesignToken[]> {
  if (cached?.project !== project || Date.now() - cached.at > FRESH_MS) {
    // The page's own tokens are still on offer where the files cannot be read.
    cached = { project, at: Date.now(), tokens: readTheme(project).catch(() => []) };
  }
  return cached.tokens;
}

/** Tailwind 4 also puts its theme on the page, as variables. One name for a value is enough. */
export function withoutTwins(tokens: DesignToken[]): DesignToken[] {
  const variables = tokens.filter(({ origin }) => origin === "variable");
  const isTwin = ({ name, origin, kind, resolved }: DesignToken) =>
    origin === "tailwind" &&
    variables.some(
      (it) => it.kind === kind && it.resolved === resolved && it.name.endsWith(`-${name}`),
    );
  return tokens.filter((token) => !isTwin(token));
}
