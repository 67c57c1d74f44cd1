import { expect, test } from "vitest";
import type { DesignToken } from "../api/protocol";
import { tokensOfConfig, tokensOfSheets } from "./tailwind";

function listed(tokens: DesignToken[]): string[] {
  return tokens.map(({ kind, name, value }) => `${kind} ${name}: ${value}`);
}

const CONFIG = `import colors from "tailwindcss/colors";
const config: Config = {
  theme: {
    borderRadius: { DEFAULT: "3px" }, // It replaces the default scale.
    extend: {
      colors: { ink: { DEFAULT: "rgb(var(--ink) / <alpha-value>)", 50: '#eee' }, mist: colors.slate, shade, ...more() },
      fontFamily: { sans: ["Inter", ...defaultTheme.fontFamily.sans] },
      fontSize: { "2xs": ["0.6rem", { lineHeight: "1rem" }] },
    },
  },
} satisfies Config;`;

test.each([CONFIG, `\uFEFF${CONFIG.replaceAll("\n", "\r\n")}`])(
  "a Tailwind 3 config is read without being run",
  (config) => {
    const defaults =
      "module.exports = { theme: { borderRadius: { sm: '2px' }, spacing: { 0.5: '2px', 1: '4px' } } }";
    const colors = "export default { slate: { 100: '#f1f5f9' }, get old() { return 1 } }";
    expect(listed(tokensOfConfig(config, defaults, colors))).toEqual([
      "color ink-50: #eee",
      "color ink: rgb(var(--ink) / 1)",
      "color mist-100: #f1f5f9",
      "font_family sans: Inter",
      "font_size 2xs: 0.6rem",
      "radius DEFAULT: 3px",
      "color slate-100: #f1f5f9",
      "spacing 0.5: 2px",
      "spacing 1: 4px",
    ]);
  },
);

test("Tailwind 4's defaults follow the project's theme, unless that clears them", () => {
  const own = `/* @theme { --color-old: red } */ :root { --color-plain: red }
    @theme inline { --color-*: initial;\r\n --color-brand: var(--brand); --font-weight-fat: 850 }`;
  const defaults =
    "@theme default { --color-red-500: red; --text-sm: 0.875rem; --text-sm--line-height: 1.4; }";
  expect(listed(tokensOfSheets([own], defaults))).toEqual([
    "color brand: var(--brand)",
    "font_weight fat: 850",
    "font_size sm: 0.875rem",
  ]);
});
