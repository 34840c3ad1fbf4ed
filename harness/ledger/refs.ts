import { existsSync } from "node:fs";
import { resolve } from "node:path";
import Slugger from "github-slugger";
import { once } from "../model/once.ts";
import { messageOf, unknownName } from "../model/refusal.ts";
import type { Row } from "../model/row.ts";
import { meaningOf } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { headingsOf, readBlocks } from "../suite/markdown.ts";
import { neededGrade } from "./verdict.ts";

const ISSUE = /^(?:(?:[\w.-]+\/[\w.-]+)?#\d+(?![\w-])|[A-Z][A-Z0-9]*-\d+(?![\w-])|https?:\/\/\S+$)/;

/** Returns a function that says what is wrong with a row's ref, if anything is. */
export function refChecker(suite: Suite): (row: Row) => string | undefined {
  const features = new Map(suite.features.map((feature) => [feature.name, feature]));
  const checkOwner = once(ownerChecker(suite));
  const unknownFeature = once((ref) => unknownName("feature", ref, features.keys()));
  return (row) => {
    if (row.status !== "proven") return checkOwner(row.ref);
    const feature = meaningOf(row)
      .features.map((name) => features.get(name))
      .find(Boolean);
    if (!feature) return `a proven row's ref names the feature that proves it: ${unknownFeature(row.ref)}`;
    const isTooWeak = feature.grade === "drive" && neededGrade(suite.config.proof, row) === "session";
    return isTooWeak ? `only a session proves this row, and ${feature.name} is a drive` : undefined;
  };
}

/** For the ref of a row that is not proven: an issue, or a heading in the suite. */
export function ownerChecker(suite: Suite): (ref: string) => string | undefined {
  const anchorsOf = once((file) => {
    const slugger = new Slugger();
    return new Set(headingsOf(readBlocks(file)).map(({ text }) => slugger.slug(text)));
  });
  return (ref) => {
    if (ISSUE.test(ref)) return undefined;
    const [, path, anchor = ""] = /^([^#]+)#(.+)$/.exec(ref) ?? [];
    if (path === undefined) {
      return `the ref ${JSON.stringify(ref)} names no owner; give an issue (#12, ABC-12, a URL) or a heading in the suite (docs/gaps.md#some-heading)`;
    }
    const file = [suite.dir, suite.configDir]
      .map((dir) => resolve(dir, path))
      .find((candidate) => existsSync(candidate));
    if (!file) return `the ref ${ref} names a file that does not exist: ${resolve(suite.dir, path)}`;
    try {
      return anchorsOf(file).has(anchor.toLowerCase())
        ? undefined
        : `the ref ${ref}: ${unknownName("heading", anchor, anchorsOf(file))}`;
    } catch (error) {
      return messageOf(error);
    }
  };
}
