import { relative } from "node:path";
import { findNodeAtLocation, parse, parseTree } from "jsonc-parser";
import { placeOf } from "../../model/lost.ts";
import type { Header } from "../../model/suite.ts";
import { readBytes } from "../../suite/text.ts";
import type { Job } from "../job.ts";
import type { RunnableKind } from "./kind.ts";

export const trace: RunnableKind = {
  name: "trace",
  folder: "tracesDir",
  ending: ".json",
  readHeader,
  sessionIsOurs: true,
  async run(job) {
    const outcome = await (await import("../session-check.ts")).runSessionCheck(job);
    job.emit({ type: "places", places: placesOfSteps(job) });
    return outcome;
  },
};

function placesOfSteps({ feature, prepared }: Job): Record<string, string> {
  const source = readBytes(feature.file).toString();
  const root = parseTree(source.replace(/^\uFEFF/, " "));
  const steps = (root && findNodeAtLocation(root, ["steps"])?.children) ?? [];
  const file = relative(prepared.suite.configDir, feature.file);
  const lineAt = (offset: number): number => source.slice(0, offset).split("\n").length;
  return Object.fromEntries(steps.map(({ offset }, at) => [`step ${at + 1}`, placeOf({ file, line: lineAt(offset) })]));
}

/** A trace's faults are found by the session code, so what cannot be read here is passed over. */
function readHeader(source: string): Header {
  const { proves, uses, workspace, setup } = leniently(source) ?? {};
  const globs = Array.isArray(uses) ? uses.filter((glob) => typeof glob === "string") : [];
  const brings = [workspace, setup].filter((path) => typeof path === "string");
  return {
    grade: "session",
    needs: [],
    proves: Object.keys(proves ?? {}),
    uses: globs,
    ...(brings.length > 0 && { brings }),
  };
}

/** The parser overflows the stack on what is nested far too deep. */
function leniently(
  source: string,
): { proves?: object; uses?: unknown; workspace?: unknown; setup?: unknown } | undefined {
  try {
    return parse(source);
  } catch {
    return undefined;
  }
}
