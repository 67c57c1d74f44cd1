import { foldCase } from "../lib/words";

/** The items whose titles hold each word of the query. Those that begin with it come first. */
export function search<Item extends { title: string }>(items: Item[], query: string): Item[] {
  const wanted = foldCase(query).trim();
  const words = wanted.split(/\s+/);
  const rank = ({ title }: Item) => (foldCase(title).startsWith(wanted) ? 0 : 1);
  return items
    .filter(({ title }) => words.every((word) => foldCase(title).includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}
