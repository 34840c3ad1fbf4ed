import type { FeatureResult, RunResult } from "../model/result.ts";
import { featureLines } from "./plain.ts";

/** How a run shows itself while it goes. */
export interface RunView {
  line(text: string): void;
  started(name: string): void;
  finished(result: FeatureResult): void;
  end(result: RunResult, closing: readonly string[]): void;
}

export function plainView(print: (text: string) => void): RunView {
  return {
    line: print,
    started: () => {},
    finished: (result) => print(featureLines(result).join("\n")),
    end: (_, closing) => print(closing.join("\n")),
  };
}
