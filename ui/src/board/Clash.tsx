import type { Clash } from "../api/protocol";
import { ProofCards } from "../proofs/ProofCard";
import { Check, GateCheck } from "./review/Check";

const LIST = new Intl.ListFormat("en");

export function listCards(numbers: number[]): string {
  return LIST.format(numbers.map((number) => `#${number}`));
}

export function describeClash({ cards }: Clash): string {
  const verb = cards.length === 1 ? "fails by itself on its target branch" : "fail together";
  return `${listCards(cards)} ${verb}`;
}

/** The checks that the cards of a clash failed. */
export function ClashChecks({ clash: { conflicts, gates, proofs } }: { clash: Clash }) {
  return (
    <>
      {conflicts.length + gates.length > 0 && (
        <ul className="card checks">
          {conflicts.length > 0 && (
            <Check passed={false} title="Merge conflict" lines={conflicts} />
          )}
          {gates.map((gate) => (
            <GateCheck key={gate.command} gate={gate} />
          ))}
        </ul>
      )}
      <ProofCards reports={proofs} />
    </>
  );
}
