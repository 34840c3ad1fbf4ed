import type { Defects } from "../../model/known.ts";
import { type FeatureResult, isFailure } from "../../model/result.ts";
import { plural, someOf } from "../../model/words.ts";
import { duration, problemsOf, rerunCommand } from "../summary.ts";
import { claimDetails, commandBlock } from "./claim.ts";
import { badge, block, type Content, fileLink, type Html, html, type Tone } from "./markup.ts";
import { sessionStory } from "./session.ts";

const MOST_FILES_UNFOLDED = 12;

interface InRun {
  defects: Defects;
  /** The flags that find the suite again. */
  where: readonly string[];
  /** It is the only feature of its run. */
  isAlone: boolean;
}

export function outcomeBadge(feature: FeatureResult): Html {
  const isRehearsed = feature.outcome === "passed" && feature.grade === "rehearsal";
  const tone: Tone = isFailure(feature) ? "bad" : feature.outcome === "passed" && !isRehearsed ? "good" : "mixed";
  return badge(tone, isRehearsed ? "rehearsed" : feature.outcome);
}

export function featureDetails(feature: FeatureResult, { defects, where, isAlone }: InRun): Html {
  const { name, claims, commands, skip, attempts } = feature;
  const held = claims.filter(({ ok }) => ok).length;
  const facts = [
    skip
      ? skip.reason
      : `${held} of ${plural(claims.length, "claim")} held · ${feature.grade} · ${duration(feature.ms)}`,
    attempts && `passed ${attempts.passed} of ${attempts.of} times`,
    feature.reused && `reused from ${feature.reused}`,
    feature.changedUnder && `${someOf(feature.changedUnder, 3)} changed while it ran`,
  ].filter(Boolean);
  const caveats = [
    defects.has(feature) && "known defect",
    feature.reused && "reused",
    feature.changedUnder && "outdated",
    feature.failedBefore && "flaky",
    claims.some(({ unobserved }) => unobserved) && "not observed",
  ].map((word) => word && html`${badge("mixed", word)} `);
  const texts = Object.entries(feature.keptTexts ?? {}).map(([file, text]) => fold(file, block(text), false));
  const claimed = new Set(claims.flatMap((claim) => claim.commands ?? []));
  const unclaimed = commands.filter((_, index) => !claimed.has(index));
  const isOpen = (isFailure(feature) && !defects.has(feature)) || (isAlone && feature.session?.events !== undefined);
  return html`<details class="feature panel" id="feature-${name}"${isOpen && html` open`}><summary>${outcomeBadge(feature)} <b>${name}</b> ${caveats}<span class="dim">${facts.join(" · ")}</span></summary><div>
${faults(feature)}${feature.warnings.map((warning) => html`<p class="note mixed">${warning}</p>`)}${
  feature.grade === "rehearsal" &&
  !skip &&
  html`<p class="note mixed">The model was scripted, so this proves nothing.</p>`
}${claims.map((claim, index) => claimDetails(claim, index, feature, defects.hasClaim(feature, claim)))}${
  unclaimed.length > 0 && fold("Commands after the last claim", unclaimed.map(commandBlock), isOpen)
}${feature.output.trim() !== "" && fold("What the check printed", block(feature.output), isOpen)}${
  feature.session && sessionStory(feature.session, name)
}${texts.length > 0 && fold("The text of its kept files", texts, false)}<dl id="files-${name}"><dt>Evidence</dt><dd class="files">${evidenceLinks(feature, name)}</dd>${
    feature.standIns.length > 0 && html`<dt>Stand-ins</dt><dd>${feature.standIns.join(", ")}</dd>`
  }<dt>Check</dt><dd><code>${feature.check}</code></dd><dt>Run it again</dt><dd><code>${rerunCommand(feature, where)}</code></dd></dl></div></details>\n`;
}

/** What went wrong apart from the claims. */
export function faults(feature: FeatureResult): Content {
  return problemsOf(feature).map(
    ({ claim, text, detail }) => !claim && html`<p class="note bad">${text}</p>${block(detail)}`,
  );
}

export function evidenceLinks({ kept }: FeatureResult, folder: string): Content {
  const links = kept.map((file) => html` ${fileLink(folder, file)}`);
  return [
    fileLink(folder, "transcript.txt"),
    kept.length > MOST_FILES_UNFOLDED ? fold(`${kept.length} kept files`, links, false) : links,
  ];
}

function fold(title: string, content: Content, isOpen: boolean): Html {
  return html`<details class="claim"${isOpen && html` open`}><summary class="dim">${title}</summary><div>${content}</div></details>`;
}
