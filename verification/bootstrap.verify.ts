import { feature } from "verify-ledger";
import { cloneBehind } from "./support/clones.ts";
import { shadowPrograms } from "./support/crew.ts";
import { installStandIn } from "./support/stand-in.ts";
import { standInToolchain, standInVersion } from "./support/startup.ts";

export default feature(
  { needs: ["git", "jq", "tmux", "bin/fm-bootstrap.sh", "bin/fm-startup-memory-budget.sh"] },
  async (check) => {
    const { claim, standIn, write } = check;
    const [rows, memory] = [["fm-bootstrap"], ["fm-startup-memory-budget"]];
    const budget = "config/startup-memory-budget";
    const root = await check.privateCopy();
    const { bin } = check.using({ root });
    shadowPrograms(check);
    standInToolchain(check);
    installStandIn(check, "treehouse");
    standIn("npm", 'echo "$*" >> "$FM_HOME/npm.log"');
    const project = await cloneBehind(check, "demo");

    await claim("a budget that was never set is an error, and reading it sets none", memory)
      .refused(bin("fm-startup-memory-budget.sh", "read"), `invalid ${budget}`)
      .file(budget)
      .absent();
    await claim("a sound home gets no complaint, a default memory budget and fresh clones", rows)
      .succeeded(bin("fm-bootstrap.sh"))
      .equals("")
      .file(budget)
      .equals("7500\n")
      .value(() => project.head())
      .equals(project.ahead);

    write("data/captain.md", "é".repeat(15));
    write("data/learnings.md", "x");
    write(budget, "11\n");
    await claim("the notes are counted in bytes, rounded up, and fit a budget of exactly their size", memory)
      .succeeded(await bin("fm-startup-memory-budget.sh", "read"))
      .equals("11\n")
      .succeeded(
        await bin("fm-startup-memory-budget.sh", "report"),
        "captain.md bytes=30 estimated_tokens=10",
        "total_estimated_tokens=11",
        "within-budget",
      );
    write(budget, "10\n");
    await claim("one token less and they are over it", memory).succeeded(
      bin("fm-startup-memory-budget.sh", "report"),
      "budget_status=over-budget",
    );

    standInVersion(check, "quota-axi", "0.0.1");
    standIn("gh", "exit 1");
    write(budget, "7,500\n");
    write("config/crew-dispatch.json", "{ not json");
    await check.repoAt(root).git("checkout", "--quiet", "-b", "stray-work");
    const troubled = await bin("fm-bootstrap.sh");
    await claim("an outdated tool and a missing login are named, and nothing is installed unasked", rows)
      .succeeded(troubled, "MISSING: quota-axi (install: npm install -g quota-axi)", "NEEDS_GH_AUTH")
      .lacks("MISSING: gh-axi")
      .file("npm.log")
      .absent();
    await claim("bad settings are named, and neither guessed at nor overwritten", [...rows, ...memory])
      .succeeded(troubled, "STARTUP_MEMORY_BUDGET: invalid", "CREW_DISPATCH: invalid")
      .refused(bin("fm-startup-memory-budget.sh", "report"), `invalid ${budget}`)
      .file(budget)
      .equals("7,500\n");
    await claim("a firstmate left on a feature branch is reported and not moved", rows)
      .succeeded(troubled, /TANGLE: .*'stray-work'/)
      .value(() => check.repoAt(root).git("branch", "--show-current"))
      .equals("stray-work");

    await claim("with consent the named tool is installed, and an unknown one refused", rows)
      .succeeded(bin("fm-bootstrap.sh", "install", "quota-axi"), "installing quota-axi")
      .refused(bin("fm-bootstrap.sh", "install", "no such tool"), /unknown tool/)
      .file("npm.log")
      .equals("install -g quota-axi\n");
  },
);
