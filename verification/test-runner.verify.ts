import { dirname } from "node:path";
import { feature } from "verify-ledger";

export default feature(
  { needs: ["git", "python3", "bin/fm-test-run.sh", "bin/fm-test-isolation-proof.sh"] },
  async (check) => {
    const { claim, read, write } = check;
    const [runner, proof] = [["fm-test-run"], ["fm-test-isolation-proof"]];
    const root = await check.privateCopy();
    const { bin } = check.using({ root });
    // The scripts start Python for each timestamp, and a version manager's shim would triple the check's time.
    const python = await check.must(check.run("python3", "-c", "import sys; print(sys.executable)"));
    check.env.PATH = `${dirname(python.stdout.trim())}:${check.env.PATH}`;
    const summary = (file: string) => () => JSON.parse(read(file)).summary;

    write(`${root}/bin/fm-brief.sh`, `${read(`${root}/bin/fm-brief.sh`)}# changed\n`);
    await claim("a change to a script selects its tests, and not every test", runner)
      .succeeded(bin("fm-test-run.sh", "--list", "--changed"), "tests/fm-brief.test.sh")
      .lacks("tests/fm-teardown.test.sh");

    write(`${root}/tests/good.test.sh`, 'touch "$HOME/good-ran"\n');
    write(`${root}/tests/bad.test.sh`, "exit 3\n");
    write(`${root}/tests/gated.test.sh`, 'echo "skip: no telescope"\n');
    const tests = ["tests/bad.test.sh", "tests/good.test.sh", "tests/gated.test.sh"];
    await claim("a failing test fails the run, the rest still run, and the record counts each kind", runner)
      .refused(bin("fm-test-run.sh", "--json", check.path("run.json"), ...tests), {
        status: 1,
        says: /bad.test.sh exit=3/,
      })
      .file(`${check.userHome}/good-ran`)
      .exists()
      .value(() => ["total", "failed", "skipped_gate"].map((count) => summary("run.json")()[count]))
      .equals([3, 1, 1]);
    await claim("a skip passes, unless that very skip was forbidden", runner)
      .succeeded(bin("fm-test-run.sh", "tests/gated.test.sh"), "failed=0 skipped_gate=1")
      .refused(
        bin("fm-test-run.sh", "--fail-on-gate-skip", "no telescope", "tests/gated.test.sh"),
        /required gate skip/,
      );
    await claim("tests not known to be isolated are never run side by side", runner).refused(
      bin("fm-test-run.sh", "--jobs", "2", ...tests),
      /not in the proven-isolated set/,
    );

    const listing = await bin("fm-test-isolation-proof.sh", "--list");
    const candidates = listing.stdout.split("\n").filter((line) => /^tests\/[\w.-]+$/.test(line));
    const listed = await claim("the runner's parallel tests are the ones that the isolation proof covers", [
      ...runner,
      ...proof,
    ])
      .succeeded(listing, "tests/fm-brief.test.sh")
      .succeeded(bin("fm-test-run.sh", "--list", "--proven-isolated"))
      .equals(listing.stdout);
    if (!listed) return;

    check.declareStandIn("one-line tests in place of firstmate's own");
    for (const test of candidates) write(`${root}/${test}`, 'echo "${FM_HOME:-no home} $TMPDIR" >> "$HOME/seen"\n');
    const seen = (): string[] => read(`${check.userHome}/seen`).trimEnd().split("\n");
    await claim("the proof runs each test once, with a temp folder of its own and no shared home", proof)
      .succeeded(
        bin("fm-test-isolation-proof.sh", "--json", check.path("proof.json")),
        `total=${candidates.length} failed=0`,
      )
      .value(() => [seen().length, new Set(seen()).size])
      .equals([candidates.length, candidates.length])
      .value(seen, "the home and temp folder of each")
      .lacks(/^\//)
      .value(() => summary("proof.json")().total)
      .equals(candidates.length);

    write(`${root}/${candidates[0]}`, "git config --global leaked.setting yes\n");
    await claim("a test that passes but changes the user's git settings fails the proof", proof)
      .refused(bin("fm-test-isolation-proof.sh"), /git config --global changed/)
      .contains("failed=1");
  },
);
