import { feature } from "verify-ledger";

export default feature({ needs: ["perl", "shellcheck", "bin/fm-lint.sh"] }, async (check) => {
  const { bin, claim, must, run, write } = check;
  const rows = ["fm-lint"];
  const clean = write("clean one.sh", '#!/bin/sh\nls "$1"\n');
  const sloppy = write("sloppy.sh", "#!/bin/sh\nls $1\n");

  const refuses = await claim("more than two linters at once are refused", rows).refused(
    bin("fm-lint.sh", "--jobs", "3", clean),
    /jobs must be 1 or 2/,
  );
  if (!refuses) return;
  const pinned = (await must(bin("fm-lint.sh", "--required-version"))).stdout.trim();
  const installed = /^version: (.+)$/m.exec((await must(run("shellcheck", "--version"))).stdout)?.[1];
  if (installed !== pinned) check.skip(`needs ShellCheck ${pinned}, and found ${installed}`);

  await claim("a clean script passes under the pinned ShellCheck", rows)
    .succeeded(bin("fm-lint.sh", clean), `ShellCheck ${pinned}`)
    .lacks(/SC\d{4}/);
  await claim("an unquoted variable fails, with its file and line", rows)
    .refused(bin("fm-lint.sh", clean, sloppy), { status: 1, says: "SC2086" })
    .contains("sloppy.sh line 2");
  write(".shellcheckrc", "disable=SC2086\n");
  await claim("local ShellCheck settings cannot hide the finding", rows).refused(
    check.using({ env: { SHELLCHECK_OPTS: "--exclude=SC2086" } }).bin("fm-lint.sh", sloppy),
    "SC2086",
  );
});
