import { feature } from "verify-ledger";

export default feature({ needs: ["git", "bin/fm-lint.sh"] }, async (check) => {
  const { claim, write } = check;
  const root = await check.privateCopy();
  const firstmate = check.repoAt(root);
  const due = (env = {}) => check.using({ root, env, timeoutSec: 30 }).bin("fm-lint.sh", "--list-files");
  const everyKind = [/^bin\/fm-lint.sh$/m, /^bin\/backends\/tmux.sh$/m, /^tests\/lib.sh$/m];

  if (!(await claim("on main every script is due for linting").succeeded(due(), ...everyKind))) return;

  await firstmate.git("checkout", "--quiet", "-b", "change");
  await firstmate.commit({ "bin/café menu.sh": "ls\n", "docs/aside.sh": "ls\n" });
  await claim("on a branch only its changed scripts are due, and none outside the linted folders")
    .succeeded(due())
    .equals("bin/café menu.sh\n");

  write(`${root}/tests/lib.sh`, "# not committed\n");
  await firstmate.git("rm", "--quiet", "bin/backends/tmux.sh");
  await claim("an uncommitted edit is due, and a deleted script is not")
    .succeeded(due())
    .equals("bin/café menu.sh\ntests/lib.sh\n");

  await firstmate.git("reset", "--quiet", "--hard");
  await claim("in CI every script is due, whatever the branch changed").succeeded(due({ CI: "true" }), ...everyKind);
});
