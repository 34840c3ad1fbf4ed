// The text of the workflow that `init --ci github` writes.
import { quote } from "shlex";

export interface WorkflowFacts {
  /** Of the workflow, and the start of its cache's keys. */
  name: string;
  /** The checkout, from the repository's top; empty when that is the top. */
  folder: string;
  /** Debian's names. */
  packages: readonly string[];
  isConfined: boolean;
  hasSubmodules: boolean;
  hasFeatures: boolean;
  /** The folder of the product's package-lock.json, from the top. */
  npmFolder?: string;
  /** verify's own package, from the top. Without it, verify is among the dependencies in `npmFolder`. */
  archive?: string;
}

/** The same in every job, since the cache restores a file to where it was saved. */
const EVIDENCE = "verify-evidence";
const ON_PULL_REQUEST = "github.event_name == 'pull_request'";

export function githubWorkflow(facts: WorkflowFacts): string {
  const { name, folder, hasSubmodules, hasFeatures } = facts;
  const inCheckout = folder && `        working-directory: ${JSON.stringify(folder)}\n`;
  const unlessEmpty = hasFeatures
    ? ""
    : `          if [ -z "$(verify list)" ]; then
            echo "::warning::The suite has no feature yet, so nothing was run."
            exec verify check
          fi
`;
  return `# A push to the default branch runs every check, and keeps that run. A pull request reuses what it cannot have
# affected, and its summary says what it breaks, what it proves and which changed commands nothing ran.
name: ${name}

on:
  push:
  pull_request:

# With nothing more than this, it also works for a pull request from a fork.
permissions:
  contents: read

jobs:
  verify:
    if: ${ON_PULL_REQUEST} || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
${hasSubmodules ? "          submodules: recursive\n" : ""}      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
${setUpSteps(facts).join("")}      # Install here whatever else the product or its checks need.
      - name: Restore the run of the base
        if: ${ON_PULL_REQUEST}
        uses: actions/cache/restore@v5
        with:
          path: \${{ runner.temp }}/${EVIDENCE}/run.tgz
          key: ${name}-\${{ github.event.pull_request.base.sha }}
      - name: Run the checks
        id: checks
${inCheckout}        run: |
${unlessEmpty}          evidence="$RUNNER_TEMP/${EVIDENCE}"
          mkdir -p "$evidence"
          if [ -f "$evidence/run.tgz" ]; then
            mv "$evidence/run.tgz" "$RUNNER_TEMP/baseline.tgz"
            set -- --reuse --baseline "$RUNNER_TEMP/baseline.tgz"
          fi
          verify run --allow-broken --archive "$evidence/run.tgz" "$@"
      - name: Compare with the base
        if: \${{ !cancelled() && ${ON_PULL_REQUEST} && steps.checks.outcome != 'skipped' }}
${inCheckout}        env:
          BASE: \${{ github.event.pull_request.base.sha }}
        run: |
${hasFeatures ? "" : '          if [ -z "$(verify list)" ]; then exit 0; fi\n'}          evidence="$RUNNER_TEMP/${EVIDENCE}"
          if [ -f "$RUNNER_TEMP/baseline.tgz" ]; then set -- --baseline "$RUNNER_TEMP/baseline.tgz"; fi
          # HEAD is the merge of the pull request, which may have been made onto a newer base than the event names.
          if git merge-base --is-ancestor "$BASE" HEAD^1 && git rev-parse --quiet --verify HEAD^2; then BASE=HEAD^1; fi
          verify compare "$BASE...HEAD" --changed --coverage --archive "$evidence/comparison.tgz" "$@" \\
            --format markdown >"$evidence/comment.md"
      - name: Keep the run for pull requests
        if: \${{ !cancelled() && github.event_name == 'push' }}
        uses: actions/cache/save@v5
        with:
          path: \${{ runner.temp }}/${EVIDENCE}/run.tgz
          key: ${name}-\${{ github.sha }}
      - name: Keep the evidence
        if: \${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: ${name}-evidence
          path: \${{ runner.temp }}/${EVIDENCE}
          overwrite: true
`;
}

function setUpSteps({ packages, isConfined, npmFolder, archive }: WorkflowFacts): string[] {
  const step = (name: string, ...lines: string[]): string =>
    `      - name: ${name}\n        run: |\n${lines.map((line) => `          ${line}\n`).join("")}`;
  const programs = ["sudo apt-get update", `sudo apt-get install --yes --no-upgrade ${packages.join(" ")}`];
  const namespaces = [
    "# Ubuntu 24.04 has AppArmor deny these to a program without a profile.",
    "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
  ];
  const dependencies = [...(npmFolder ? [`cd ${quote(`./${npmFolder}`)}`] : []), "npm ci"];
  const onPath = (folder: string): string => `echo "${folder}" >>"$GITHUB_PATH"`;
  const own = [
    "# verify is on no registry, so the repository holds its package.",
    `npm install --global --prefix "$RUNNER_TEMP/verify" --ignore-scripts ${quote(`./${archive}`)}`,
    onPath("$RUNNER_TEMP/verify/bin"),
  ];
  return [
    packages.length > 0 && step("Install the programs that the checks need", ...programs),
    isConfined && step("Let bubblewrap make its namespaces", ...namespaces),
    npmFolder !== undefined &&
      step("Install the dependencies", ...dependencies, ...(archive ? [] : [onPath("$PWD/node_modules/.bin")])),
    archive !== undefined && step("Install verify", ...own),
  ].filter((text) => text !== false);
}
