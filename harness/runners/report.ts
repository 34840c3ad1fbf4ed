/** One test at a leaf, as its runner reported it. */
export interface ReportedTest {
  name: string;
  /** The groups around it, the innermost first. */
  parents: readonly string[];
  state: "passed" | "failed" | "skipped";
  detail?: string;
}

/** What a test command said of its tests. */
export interface TestReport {
  tests: ReportedTest[];
  /** Why it may not be the whole story. Then its passes count for nothing. */
  flaw?: string;
}
