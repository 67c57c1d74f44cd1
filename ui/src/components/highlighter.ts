import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";

export interface Token {
  text: string;
  className?: string;
}

const lowlight = createLowlight(common);
lowlight.registerAlias({
  xml: [
    "vue",
    "svelte",
    "astro",
    "htm",
    "ejs",
    "erb",
    "hbs",
    "njk",
    "jinja",
    "j2",
    "liquid",
    "twig",
  ],
  json: ["ipynb"],
});

function flatten(nodes: RootContent[], className?: string): Token[] {
  return nodes.flatMap((node) => {
    if (node.type === "text") return [{ text: node.value, className }];
    if (node.type !== "element") return [];
    const classes = node.properties.className;
    return flatten(node.children, Array.isArray(classes) ? classes.join(" ") : className);
  });
}

/** The tokens of each line, or nothing for a language that is not known. */
export function highlight(code: string, language: string): Token[][] | undefined {
  if (!lowlight.registered(language)) return undefined;
  const lines: Token[][] = [[]];
  for (const { text, className } of flatten(lowlight.highlight(language, code).children)) {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push({ text: piece, className });
    }
  }
  return lines;
}
