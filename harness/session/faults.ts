import type { Feature, Suite } from "../model/suite.ts";
import type { Stage } from "../sandbox/stage.ts";

/** What is wrong with the suite's traces. It starts nothing and writes nothing. */
export async function traceFaults(_suite: Suite): Promise<string[]> {
  return [];
}

/** The traces that already hold on a fresh home. */
export async function freshHomeFaults(_stage: Stage, _features: readonly Feature[]): Promise<string[]> {
  return [];
}
