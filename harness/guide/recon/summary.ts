import { someOf } from "../../model/words.ts";
import type { Recon } from "./recon.ts";
import type { Item } from "./stages.ts";

const VERDICTS: Item["verdict"][] = ["confirmed", "adjusted", "rejected", "unverifiable", "not-checked"];

export function reconLines(recon: Recon): string[] {
  const { items, dropped_items, work_items, summary, unfilled_gaps, faults, scripted } = recon;
  const counts = VERDICTS.map((word) => `${items.filter(({ verdict }) => verdict === word).length} ${word}`);
  const places = ({ evidence, verifier_evidence }: Item): string[] =>
    (verifier_evidence ?? evidence).map((cited) =>
      "at" in cited ? cited.at : `unchecked: ${"url" in cited ? cited.url : cited.command}`,
    );
  return [
    ...items.map((item) => `${item.verdict} - ${item.id}: ${item.claim} (${someOf(places(item), 3)})`),
    ...dropped_items.map(({ unit, claim, why }) => `dropped - ${unit}: ${claim} (${why})`),
    ...unfilled_gaps.map((gap) => `unfilled gap: ${gap}`),
    ...(summary ? [`summary: ${summary}`] : []),
    ...work_items.map(
      ({ title, unconfirmed }) =>
        `work: ${title}${unconfirmed.length > 0 ? ` (not confirmed: ${someOf(unconfirmed)})` : ""}`,
    ),
    ...faults.map((fault) => `fault: ${fault}`),
    `recon: ${counts.join(", ")}; ${dropped_items.length} dropped`,
    ...(scripted ? ["# a rehearsal: the model was scripted, so none of this is a finding"] : []),
  ];
}
