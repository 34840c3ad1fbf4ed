import { feature } from "verify-ledger";

const ROWS = ["fm-project-mode"];
const REGISTRY = `# Projects

- app-next [direct-PR +yolo] - listed before the name that it starts with (added 2026-01-01)
- app [local-only] - its description mentions [direct-PR +yolo] (added 2026-01-01)
- legacy - registered before there were modes (added 2026-01-01)
- shop [no-mistakes-prod-only] - strict where customers see it (added 2026-01-01)
- typo [local-onyl +yolo] - misspelt (added 2026-01-01)
-\tcafé\t[direct-PR]\t- tabs, and a Windows line end (added 2026-01-01)\r
`;

export default feature({ needs: ["bin/fm-project-mode.sh"] }, async ({ bin, claim, write }) => {
  const answers = async (text: string, args: string[], mode: string, warning?: string, rows = ROWS) => {
    const ran = await bin("fm-project-mode.sh", ...args);
    const answered = claim(text, rows).succeeded(ran).value(ran.stdout, "the answer").equals(`${mode}\n`);
    const warnings = answered.value(ran.stderr, "the warning");
    await (warning ? warnings.contains(warning) : warnings.equals(""));
  };
  const registered = [...ROWS, "readme-project-modes"];

  await answers(
    "with no registry, a project gets the strictest mode and a warning",
    ["app"],
    "no-mistakes off",
    "no registry",
  );
  write("data/projects.md", REGISTRY);
  await answers("a project has the mode on its own line", ["app"], "local-only off", undefined, registered);
  await answers("+yolo delegates routine approvals", ["app-next"], "direct-PR on", undefined, registered);
  await answers("a line without a mode means full validation", ["legacy"], "no-mistakes off");
  await answers("a conditional policy counts as its strictest case", ["shop"], "no-mistakes off");
  await answers("the policy can also be read as it was written", ["--raw", "shop"], "no-mistakes-prod-only off");
  await answers(
    "a misspelt mode warns, and loses its +yolo too",
    ["typo"],
    "no-mistakes off",
    'unknown mode "local-onyl"',
  );
  await answers("a name is matched whole, never as a pattern", ["app.*"], "no-mistakes off", "not in registry");
  await answers("tabs, accents and a Windows line end are read like any other line", ["café"], "direct-PR off");
});
