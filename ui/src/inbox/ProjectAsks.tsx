import { AskCard } from "../asks/AskCard";
import { useInbox } from "./store";

interface ProjectAsksProps {
  project: string;
  /** Without a card, the asks of the project's own directory are shown. */
  card?: string;
}

/** What a service, a job or a gate waits for, which no chat's transcript has. */
export function ProjectAsks({ project, card }: ProjectAsksProps) {
  const items = useInbox((inbox) => inbox.items);
  const first = items.find(
    (item) => !item.session && item.project === project && item.card === (card ?? null),
  );
  return first && <AskCard key={first.id} item={first} />;
}
