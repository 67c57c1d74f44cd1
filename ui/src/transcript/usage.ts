import type { Event, Usage } from "../api/protocol";
import { dollars } from "../lib/words";

/** The total usage of some replies. */
export interface Spent {
  usage: Usage;
  /** Absent where no price is known. */
  cost?: number | null;
}

export const NOTHING_SPENT: Spent = { usage: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 } };

export function addSpent(spent: Spent, usage: Usage, cost: number | null): Spent {
  return {
    usage: {
      input: spent.usage.input + usage.input,
      cacheRead: spent.usage.cacheRead + usage.cacheRead,
      cacheWrite: spent.usage.cacheWrite + usage.cacheWrite,
      output: spent.usage.output + usage.output,
    },
    cost: cost === null ? spent.cost : (spent.cost ?? 0) + cost,
  };
}

export function tokensOf({ input, cacheRead, cacheWrite, output }: Usage): number {
  return input + cacheRead + cacheWrite + output;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

/** "36K tokens · 80% cached · $0.04" */
export function describeSpent({ usage, cost }: Spent): string {
  const tokens = tokensOf(usage);
  if (tokens === 0) return "";
  const facts = [`${COMPACT.format(tokens)} tokens`];
  if (usage.cacheRead > 0) {
    facts.push(`${Math.round((100 * usage.cacheRead) / (tokens - usage.output))}% cached`);
  }
  if (cost) facts.push(dollars(cost));
  return facts.join(" · ");
}

/** Adds the requests to models that an event records. */
export function addSpending(spent: Spent, event: Event): Spent {
  switch (event.type) {
    case "replied":
      return addSpent(spent, event.reply.usage, event.cost);
    case "compacted":
    case "subagent_ended":
      return addSpent(spent, event.usage, event.cost);
    case "call_finished": {
      const asked = event.result.effects.find((effect) => effect.type === "spent");
      return asked ? addSpent(spent, asked.usage, asked.cost) : spent;
    }
    default:
      return spent;
  }
}
