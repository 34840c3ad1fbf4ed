import { symlinkSync } from "node:fs";
import { feature } from "verify-ledger";

const ROWS = ["fm-ensure-agents-md"];
const POINTER = /^@AGENTS\.md$/m;
const UPKEEP = "## Maintaining this file";
const NOTES = "# Notes\n\nRun `make tëst` before $PUSH.";

export default feature(
  { needs: ["bin/fm-ensure-agents-md.sh"] },
  async ({ bin, using, claim, list, path, read, write }) => {
    const ensure = (project: string) => bin("fm-ensure-agents-md.sh", project);

    write("new project/README.md", "# New\n");
    const created = await claim("a project with no memory gets an AGENTS.md, and a CLAUDE.md that points to it", ROWS)
      .succeeded(using({ cwd: "new project" }).bin("fm-ensure-agents-md.sh", "."), "created")
      .file("new project/AGENTS.md")
      .contains(/^# Project agent memory\n/, "Add durable project-specific notes here", UPKEEP)
      .file("new project/CLAUDE.md")
      .contains(POINTER);
    if (!created) return;
    const skeleton = read("new project/AGENTS.md");
    await claim("a second run changes nothing", ROWS)
      .succeeded(ensure("new project"), "unchanged")
      .file("new project/AGENTS.md")
      .equals(skeleton);

    write("claude/CLAUDE.md", NOTES);
    await claim("notes kept in CLAUDE.md move to AGENTS.md whole, even without a last line end", ROWS)
      .succeeded(ensure("claude"), "promoted")
      .file("claude/AGENTS.md")
      .contains(`${NOTES}\n\n${UPKEEP}\n`)
      .file("claude/CLAUDE.md")
      .contains(POINTER)
      .lacks("Notes");

    write("linked/AGENTS.md", "# Notes\r\n");
    symlinkSync("AGENTS.md", path("linked/CLAUDE.md"));
    await claim("a link becomes a pointer without harm to AGENTS.md, which keeps its Windows line ends", ROWS)
      .succeeded(ensure("linked"), "updated")
      .file("linked/AGENTS.md")
      .contains(`# Notes\r\n\r\n${UPKEEP}\r\n`)
      .lacks(/[^\r]\n/)
      .file("linked/CLAUDE.md")
      .contains(POINTER);

    write("both/AGENTS.md", "one\n");
    write("both/CLAUDE.md", "another\n");
    await claim("two files with notes of their own are left for a person to reconcile", ROWS)
      .refused(ensure("both"), "conflict")
      .file("both/AGENTS.md")
      .equals("one\n")
      .file("both/CLAUDE.md")
      .equals("another\n");

    write("lower/agents.md", NOTES);
    await claim("a lower-case agents.md is refused, since the pointer would miss it", ROWS)
      .refused(ensure("lower"), "rename it to AGENTS.md")
      .value(() => list("lower"), "the project's files")
      .equals(["agents.md"]);
  },
);
