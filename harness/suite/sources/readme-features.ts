import type { Token, Tokens } from "marked";
import { leadOfItem, plainText, slugOf } from "../markdown.ts";
import { firstParagraph, outlineOf, type Part, partNamed, partsBelow, shownText, undecorated } from "../outline.ts";

/** One promise of a README. */
export interface ReadmeFeature {
  /** The words that its slug is made of. */
  name: string;
  sentence: string;
}

const MOST_WORDS_IN_TITLE = 4;
const OF_FEATURES = /(^|-)(features|feature-(highlights|list|overview|set|summary))(-|$)|^highlights$/;
/** Such a section lists what the product does not promise, or its build options. */
const OF_OTHERS =
  /(^|-)(planned|upcoming|future|missing|wanted|requested|requesting|request|proposed|roadmap|todo|unsupported|removed|deprecated|non|not|no|anti|cargo|crate|adding|suggesting)(-|$)/;

/** The list items, table rows or sub-headings under a heading. Without a title, it is the one about features. */
export function featuresIn(blocks: readonly Token[], title: string | undefined): ReadmeFeature[] {
  const outline = outlineOf(blocks);
  const named = partNamed(outline, title ?? "Features");
  const isUsual = title === undefined || slugOf(title) === "features";
  for (const part of [...(named ? [named] : []), ...(isUsual ? outline.filter(isAboutFeatures) : [])]) {
    const features = featuresUnder(outline, part);
    if (features.length > 0) return features;
  }
  return [];
}

export function bulletFeature(bullet: string): ReadmeFeature {
  const lead = /^[^\p{L}\p{N}]*?(\*\*|__)(.+?)\1/su.exec(bullet)?.[2];
  return { name: plainText(lead ?? bullet), sentence: plainText(bullet) };
}

function isAboutFeatures({ title }: Part): boolean {
  const slug = slugOf(title);
  return slug.split("-").length <= MOST_WORDS_IN_TITLE && OF_FEATURES.test(slug) && !OF_OTHERS.test(slug);
}

/** A sub-heading over a list only groups features. One over prose is a feature, unless the section opens with a list. */
function featuresUnder(outline: readonly Part[], section: Part): ReadmeFeature[] {
  const own = listedIn(section);
  const below = partsBelow(outline, section);
  const features = [...own];
  let featureDepth = Number.POSITIVE_INFINITY;
  for (const [at, part] of below.entries()) {
    const listed = listedIn(part);
    features.push(...listed);
    if (own.length > 0 || part.depth > featureDepth) continue;
    const description = firstParagraph(part.blocks);
    const isGroup = listed.length > 0 || (description === "" && (below[at + 1]?.depth ?? 0) > part.depth);
    featureDepth = isGroup ? Number.POSITIVE_INFINITY : part.depth;
    if (!isGroup) features.push({ name: part.title, sentence: [part.title, description].filter(Boolean).join(": ") });
  }
  return features;
}

function listedIn({ blocks }: Part): ReadmeFeature[] {
  return blocks.flatMap((block) => {
    if (block.type === "list") return (block as Tokens.List).items.map(leadOfItem).map(bulletFeature);
    return block.type === "table" ? (block as Tokens.Table).rows.flatMap(rowFeature) : [];
  });
}

/** A cell with only a tick, an icon or a number says nothing. */
function rowFeature(cells: readonly Tokens.TableCell[]): ReadmeFeature[] {
  const [name, ...rest] = cells.map(({ text }) => undecorated(shownText(text))).filter((text) => /\p{L}/u.test(text));
  return name === undefined ? [] : [{ name, sentence: rest.length > 0 ? `${name}: ${rest.join("; ")}` : name }];
}
