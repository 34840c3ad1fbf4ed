import { feature } from "verify-ledger";

export default feature({ needs: ["actionlint", "bin/fm-lint-workflows.sh"] }, async (check) => {
  const { bin, claim, home, must, run, write } = check;
  const rows = ["fm-lint-workflows"];
  const lint = () => bin("fm-lint-workflows.sh", "--root", home);
  const workflow = (job: string): string =>
    `on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n${job}    steps:\n      - run: echo hello\n`;

  const refuses = await claim("a tree with no workflows is a failure, not a pass", rows).refused(
    lint(),
    /no GitHub workflow files/,
  );
  if (!refuses) return;
  const pinned = (await must(bin("fm-lint-workflows.sh", "--required-version"))).stdout.trim();
  const [installed] = (await must(run("actionlint", "-version"))).stdout.split("\n");
  if (installed !== pinned) check.skip(`needs actionlint ${pinned}, and found ${installed}`);

  write(".github/workflows/ci.yml", workflow(""));
  write(".github/workflows/nightly run.yaml", workflow(""));
  await claim("sound workflows pass under either file ending, and are counted", rows).succeeded(
    lint(),
    "2 workflow files valid",
  );
  write(".github/workflows/ci.yml", workflow("    needs: nowhere\n"));
  await claim("a job that waits for a job that is not there fails, with its file", rows).refused(lint(), {
    status: 1,
    says: /ci.yml:\d+:\d+: .*"nowhere"/,
  });
  await claim("a file that is no workflow is refused", rows).refused(
    bin("fm-lint-workflows.sh", write("notes.txt", "hello\n")),
    /not a workflow YAML file/,
  );
});
