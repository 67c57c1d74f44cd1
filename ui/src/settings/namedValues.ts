const ENTRY = /^(?:export\s+)?(?<quote>["']?)(?<name>[\w.-]+)\k<quote>\s*[=:]\s*(?<value>.*)$/;
const QUOTED = /^(["'])(?<inner>.*)\1,?$/;

/** Reads lines as people paste them from a shell, an `.env` file, a request or JSON. */
export function parseNamedValues(text: string): Record<string, string> {
  const entries = text.split("\n").flatMap((written, index): [string, string][] => {
    const line = written.trim();
    if (line === "" || line.startsWith("#")) return [];
    const { name, value = "" } = ENTRY.exec(line)?.groups ?? {};
    if (!name) throw new Error(`Line ${index + 1} has no name. Write NAME=value, or Name: value.`);
    return [[name, QUOTED.exec(value)?.groups?.inner ?? value]];
  });
  return Object.fromEntries(entries);
}
