// The grammars of common languages. Each is loaded when a file first needs it.

import { LanguageSupport, StreamLanguage, type StreamParser } from "@codemirror/language";
import { baseName } from "../lib/words";

type Load = () => Promise<LanguageSupport>;

function legacy<Modes>(load: () => Promise<Modes>, pick: (modes: Modes) => StreamParser<unknown>) {
  return async () => new LanguageSupport(StreamLanguage.define(pick(await load())));
}

function script(options: { jsx?: boolean; typescript?: boolean }): Load {
  return async () => (await import("@codemirror/lang-javascript")).javascript(options);
}

const clike = () => import("@codemirror/legacy-modes/mode/clike");
const styles = () => import("@codemirror/legacy-modes/mode/css");

/** Each with a pattern for its files' names. */
const GRAMMARS: [RegExp, Load][] = [
  [/\.[cm]?jsx?$/, script({ jsx: true })],
  [/\.[cm]?ts$/, script({ typescript: true })],
  [/\.tsx$/, script({ jsx: true, typescript: true })],
  [/\.(jsonc|json5)$/, script({})],
  [/\.(json|ipynb|webmanifest)$/, async () => (await import("@codemirror/lang-json")).json()],
  [/\.p?css$/, async () => (await import("@codemirror/lang-css")).css()],
  [
    /\.(html?|vue|svelte|astro|erb|ejs|hbs|njk|jinja2?|j2|liquid|twig)$/,
    async () => (await import("@codemirror/lang-html")).html(),
  ],
  [/\.(mdx?|markdown)$/, async () => (await import("@codemirror/lang-markdown")).markdown()],
  [/\.pyi?$/, async () => (await import("@codemirror/lang-python")).python()],
  [/\.rs$/, async () => (await import("@codemirror/lang-rust")).rust()],
  [/\.go$/, async () => (await import("@codemirror/lang-go")).go()],
  [/\.ya?ml$/, async () => (await import("@codemirror/lang-yaml")).yaml()],
  [/\.php$/, async () => (await import("@codemirror/lang-php")).php()],
  [/\.scss$/, legacy(styles, (modes) => modes.sCSS)],
  [/\.less$/, legacy(styles, (modes) => modes.less)],
  [/\.(c|h|cc|cpp|cxx|hpp)$/, legacy(clike, (modes) => modes.cpp)],
  [/\.java$/, legacy(clike, (modes) => modes.java)],
  [/\.cs$/, legacy(clike, (modes) => modes.csharp)],
  [/\.kts?$/, legacy(clike, (modes) => modes.kotlin)],
  [/\.dart$/, legacy(clike, (modes) => modes.dart)],
  [
    /\.swift$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/swift"),
      (it) => it.swift,
    ),
  ],
  [
    /\.(rb|rake)$|^(gem|rake)file$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/ruby"),
      (it) => it.ruby,
    ),
  ],
  [
    /\.(ba|z)?sh$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/shell"),
      (it) => it.shell,
    ),
  ],
  [
    /\.sql$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/sql"),
      (it) => it.standardSQL,
    ),
  ],
  [
    /\.(xml|svg|plist)$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/xml"),
      (it) => it.xml,
    ),
  ],
  [
    /\.toml$/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/toml"),
      (it) => it.toml,
    ),
  ],
  [
    /^dockerfile/,
    legacy(
      () => import("@codemirror/legacy-modes/mode/dockerfile"),
      (it) => it.dockerFile,
    ),
  ],
  [
    /\.(ini|cfg|properties|env)$|^\.env\./,
    legacy(
      () => import("@codemirror/legacy-modes/mode/properties"),
      (it) => it.properties,
    ),
  ],
];

export async function loadLanguage(path: string): Promise<LanguageSupport | undefined> {
  const name = baseName(path).toLowerCase();
  const [, load] = GRAMMARS.find(([pattern]) => pattern.test(name)) ?? [];
  return load?.();
}
