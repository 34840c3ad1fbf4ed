import { parse } from "jsonc-parser";
import type { Header } from "../../model/suite.ts";
import type { RunnableKind } from "./kind.ts";

export const trace: RunnableKind = {
  name: "trace",
  folder: "tracesDir",
  ending: ".json",
  readHeader,
  sessionIsOurs: true,
  run: async (job) => (await import("../session-check.ts")).runSessionCheck(job),
};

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
