import { Columns3 } from "lucide-react";
import type { Card } from "../../api/protocol";
import { Button } from "../../components";
import { count } from "../../lib/words";
import { useProjects } from "../../projects/store";
import { describeCost, spendingsOf } from "../attempts/spending";
import { letterOf, workerOf } from "../attempts/worker";
import { StatusLine } from "../StatusLine";
import { useAttemptsOf } from "../store";
import { openCard } from "../view";
import { TileAsk, useAskOf } from "./TileAsk";

function Row({ attempt }: { attempt: Card }) {
  const project = useProjects((state) => state.project);
  const ask = useAskOf(attempt);
  return (
    <li>
      <p className="small truncate">
        <strong>{letterOf(attempt)}</strong> {project && workerOf(attempt.choices, project)}
      </p>
      <StatusLine card={attempt} />
      {attempt.run.status.type === "idle" && <p className="muted small">Stopped</p>}
      {ask && <TileAsk card={attempt} item={ask} />}
    </li>
  );
}

export function TileAttempts({ card }: { card: Card }) {
  const attempts = useAttemptsOf(card.id);
  const cost = describeCost(spendingsOf(card, attempts));
  return (
    <>
      <ul className="tile-attempts">
        {attempts.map((attempt) => (
          <Row key={attempt.id} attempt={attempt} />
        ))}
      </ul>
      <p className="muted small">
        {[count(attempts.length, "attempt"), cost].filter(Boolean).join(" · ")}
      </p>
      <Button small icon={Columns3} onClick={() => openCard(card)}>
        Compare
      </Button>
    </>
  );
}
