import { rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { feature } from "verify-ledger";
import { cleanRefusals, complaintsOf, locksIn } from "./support/clean-refusal.ts";
import { TASK_TEXT } from "./support/crew.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";
import { besideHome, REGISTRY } from "./support/secondmate.ts";

const CARRIER = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
const VARIABLES = ["FM_HOME", "FM_PUBLIC_FOLLOWUP_PRIMARY_HOME", "FM_SUPERVISION_MODEL", "FM_TRACE_CONTEXT"];

export default feature({ needs: ["git", "tmux", "bin/fm-spawn.sh"], proves: ["fm-spawn"] }, async (check) => {
  const { claim, home, must, path, run, write } = check;
  const root = await check.privateCopy();
  const { bin } = check.using({ root });
  const crew = setUpPaintedCrew({ ...check, bin });
  const [id, mate] = [crew.taskId("menus"), besideHome(check, "mate's home")];
  const refuses = cleanRefusals(check, crew.windows);
  const at = (folder: string) => () => bin("fm-spawn.sh", id, folder, "codex", "--secondmate");

  await refuses(
    "a second mate with no home is not started",
    () => bin("fm-spawn.sh", id, "--secondmate", "--harness", "codex"),
    "no firstmate home supplied or registered",
  );
  for (const [place, folder, says] of [
    ["a folder that is not there", "nowhere", "does not exist or is not a directory"],
    ["the first mate's own home", home, "cannot be the active firstmate home"],
    ["a folder in that home", path("data"), "home cannot be inside the active firstmate home"],
    ["the folder around that home", dirname(home), "an ancestor of the active firstmate home"],
    ["firstmate's checkout", root, "cannot be the firstmate repo"],
    ["a folder in that checkout", `${root}/docs`, "home cannot be inside the firstmate repo"],
    ["the folder around that checkout", dirname(root), "an ancestor of the firstmate repo"],
  ] as const) {
    await refuses(`${place} is no home for a second mate`, at(folder), says);
  }

  const draft = besideHome(check, "draft");
  write(`${draft}/data/charter.md`, TASK_TEXT);
  await refuses("nor is a folder that was never seeded", at(draft), "is not a seeded secondmate home");
  write(`${draft}/.fm-secondmate-home`, "other\n");
  await refuses("nor is another second mate's home", at(draft), `marked for secondmate other, expected ${id}`);
  write(`${draft}/.fm-secondmate-home`, `${id}\n`);
  await refuses("nor is one without firstmate's instructions", at(draft), "(missing AGENTS.md)");
  write(`${draft}/AGENTS.md`, "");
  await refuses("nor is one without its scripts", at(draft), "(missing bin/)");
  write(`${draft}/bin/keep`, "");
  for (const [where, target] of [
    ["to the first mate's", path("state")],
    ["nowhere", `${draft}/gone`],
  ] as const) {
    symlinkSync(target, `${draft}/state`);
    await refuses(`nor is one whose state leads ${where}`, at(draft), "state directory must resolve inside");
    rmSync(`${draft}/state`);
  }
  write(`${draft}/config`, "");
  await refuses("nor is one with a file for its settings", at(draft), "config path is not a directory");
  rmSync(`${draft}/config`);
  write(REGISTRY, `- ${id} - Menus (home: ${mate}; scope: menus; projects: menus, prices; added 2026-01-01)\n`);
  await refuses("nor is any but the registered one", at(draft), `is registered at ${mate}, not ${draft}`);

  await must(run("git", "clone", "--quiet", "--shared", root, mate));
  write(`${mate}/.fm-secondmate-home`, `${id}\n`);
  write(`${mate}/data/charter.md`, TASK_TEXT);
  const notice = write(`${mate}/state/.fm-inherited-config-reread.1.pending`, "");
  const newest = await check.repoAt(root).commit({ "news.txt": "A newer firstmate\n" });
  write("config/secondmate-harness", "# pinned\npi big high\n");
  write("config/trace-context", "");
  const first = await crew.launch(id, "--secondmate");
  const extension = (name: string) => ["-e", `${mate}/.pi/extensions/fm-primary-${name}.ts`];
  const started = await claim(
    "it starts in its registered home, on its charter and the pinned program, model and effort",
  )
    .succeeded(first, `spawned ${id} harness=pi kind=secondmate mode=secondmate yolo=off`)
    .value(() => crew.argumentsOf(id), "its arguments")
    .equals([
      "--model",
      "big",
      "--thinking",
      "high",
      ...extension("turnend-guard"),
      ...extension("pi-watch"),
      "<brief>",
    ])
    .value(() => crew.variablesOf(id, "PWD", ...VARIABLES), "its environment")
    .equals([mate, mate, home, "persistent", "off"])
    .file(`state/${id}.meta`)
    .contains(`worktree=${mate}\n`, `home=${mate}\n`, "projects=menus, prices\n", "model=big\n", "effort=high\n")
    .lacks("busy_gen=");
  if (!started) return;
  await claim("its home is brought up to date first, and it is not told to read again what it starts with")
    .value(complaintsOf(first), "its complaints")
    .equals([])
    .value(() => check.repoAt(mate).head(), "its commit")
    .equals(newest)
    .file(`${mate}/config/trace-context`)
    .exists()
    .file(notice)
    .absent()
    .value([...locksIn(check), ...locksIn(check, `${mate}/state`)], "the locks")
    .equals([]);

  await crew.stop(id);
  await check.repoAt(root).commit({ "news.txt": "Newer still\n" });
  write(`${mate}/README.md`, "Its own edit\n");
  const again = await crew.launch(id, "--relaunch", "--harness", "codex");
  const skipped = [`warning: secondmate ${id} sync skipped before launch: dirty working tree`];
  await claim("a changed home is launched as it is, and a program that is named gets nothing of the pin")
    .succeeded(again)
    .value(complaintsOf(again), "its complaints")
    .equals(skipped)
    .file(`${mate}/README.md`)
    .equals("Its own edit\n")
    .value(() => crew.argumentsOf(id), "its arguments")
    .equals(["--dangerously-bypass-approvals-and-sandbox", "<brief>"]);

  await must(run("tmux", "kill-window", "-t", `=firstmate:=fm-${id}`));
  rmSync(path(REGISTRY));
  write("config/secondmate-harness", "claude big heroic\n");
  const third = await crew.launch(id, "--secondmate", "--model", "small", "--traceparent", CARRIER);
  const said = ["effort token 'heroic' is not one of", ...skipped];
  await claim("a respawn finds the home in its record; a flag wins over the pin, and a parent's trace is carried on")
    .succeeded(third)
    .value(complaintsOf(third, said), "its complaints")
    .equals(said)
    .value(() => crew.argumentsOf(id), "its arguments")
    .equals(["--dangerously-skip-permissions", "--model", "small", "<brief>"])
    .value(() => crew.variablesOf(id, ...VARIABLES, "TRACEPARENT"), "its environment")
    .equals([mate, home, "autoarm", "on", CARRIER])
    .file(`state/${id}.meta`)
    .contains(`traceparent=${CARRIER}\n`);
});
