import { feature } from "verify-ledger";
import { armWatch, resultOf, sweepAtEnd } from "./support/sources.ts";
import { PATIENCE_SEC, QUEUE } from "./support/watcher.ts";

const BOTH = ["fm-procevent-when", "fm-procevent"];
const WORDS = ["two words", `"it's" $(true) *`, "--flag", "tab\tcafé", ""];

export default feature({ needs: ["perl", "ps", "bin/fm-procevent-when.sh", "bin/fm-procevent.sh"] }, async (check) => {
  const { bin, claim, exists, path, waitFor, write } = check;
  const when = (...args: string[]) => bin("fm-procevent-when.sh", ...args);
  const sources = (...args: string[]) => bin("fm-procevent.sh", ...args);
  const script = (name: string, body: string) => write(name, `#!/usr/bin/env bash\ncd "$FM_HOME"\n${body}\n`);
  sweepAtEnd(check, check);

  const isReady = script("is-ready", "echo looked >>looks; test -e ready");
  const act = script("act", `printf '[%s]\\n' "$@" >>acted`);
  const armed = await claim("arming records a watch, and starts nothing", BOTH)
    .succeeded(await armWatch(check, "ci", [isReady], [act, ...WORDS]), "armed: when-ci")
    .file("state/when/when-ci.spec")
    .contains(isReady)
    .succeeded(sources("list"), /^when-ci +when +none +0$/m)
    .file("looks")
    .absent();
  if (!armed) return;

  await claim("a name in use, a path for a name, a newline and a missing action are refused", ["fm-procevent-when"])
    .refused(await armWatch(check, "ci", ["true"], [act]), "watch already exists")
    .refused(await armWatch(check, "../up", ["true"], [act]), "name must be path-safe")
    .refused(await armWatch(check, "lines", ["true"], [act, "a\nb"]), "cannot contain newlines")
    .refused(await armWatch(check, "lost", ["true"], [path("nothing")]), "action executable is unavailable")
    .value(() => check.list("state/procevent"), "the sources")
    .equals(["when-ci.source"]);

  await claim("the watch looks again and again, and does not act while the condition is false", BOTH)
    .succeeded(sources("reconcile"), "started=1")
    .file("looks")
    .contains("looked\n".repeat(3))
    .file("acted")
    .absent()
    .within(PATIENCE_SEC);

  write("ready", "");
  const acted = WORDS.map((word) => `[${word}]\n`).join("");
  const fired = await claim("once it is true the action runs with its exact arguments, and a wake is queued", BOTH)
    .file("acted")
    .equals(acted)
    .file(resultOf("when-ci"))
    .contains("status: fired", "action_exit: 0")
    .file(QUEUE)
    .contains("\tcheck\tprocevent:when-ci:1\t")
    .file("state/procevent/when-ci.source")
    .absent()
    .within(PATIENCE_SEC);
  if (!fired) return;

  await claim("the result is announced until it is handled, and the action never runs again", ["fm-procevent"])
    .succeeded(await sources("reconcile"), "published=1 started=0")
    .succeeded(await sources("handled", "when-ci", "1"), /^handled: when-ci 1$/m)
    .succeeded(await sources("handled", "when-ci", "1"), "already-handled: when-ci 1")
    .succeeded(await sources("reconcile"), "published=0 started=0")
    .file("acted")
    .equals(acted);

  await armWatch(check, "fails", ["true"], [script("fail", "echo 'status: fired'; exit 3")]);
  await armWatch(check, "late", ["false"], [act], "--deadline", "1");
  await armWatch(check, "edited", ["true"], [script("edited", "true")]);
  await armWatch(check, "idle", ["false"], [act], "--interval", "60");
  script("edited", "touch edited-ran");
  await sources("reconcile");
  const ending = ["fails", "late", "edited"];
  await waitFor(
    "three watches to end",
    () => ending.every((name) => !exists(`state/procevent/when-${name}.source`)),
    PATIENCE_SEC,
  );
  const outcome = (name: string) => when("classify", path(resultOf(`when-${name}`)));

  await claim("a failed action is reported as failed, whatever it printed", BOTH)
    .succeeded(outcome("fails"))
    .equals("action-failed\n")
    .file(resultOf("when-fails"))
    .contains("action_exit: 3")
    .file(QUEUE)
    .contains("procevent:when-fails:1");
  await claim("a condition that stays false is reported at the deadline, with no action", BOTH)
    .succeeded(outcome("late"))
    .equals("never-true\n")
    .file(QUEUE)
    .contains("procevent:when-late:1")
    .file("acted")
    .equals(acted);
  await claim("an action that was edited after arming is not run", BOTH)
    .succeeded(outcome("edited"))
    .equals("rejected\n")
    .file("edited-ran")
    .absent();

  // A runner that dies while it is being looked at cannot be identified, and the source stays for another try.
  const retire = async () => {
    const first = await when("retire", "idle");
    return first.stderr.includes("cannot confirm runner identity") ? when("retire", "idle") : first;
  };
  await waitFor("the last watch to run", () => exists("state/procevent/when-idle.runner"), PATIENCE_SEC);
  await claim("retiring stops a running watch and removes its records", BOTH)
    .succeeded(await sources("list"), /^when-idle +when +live/m)
    .succeeded(await retire(), "retired: when-idle")
    .file("state/when/when-idle.spec")
    .absent()
    .succeeded(sources("list"), "no sources registered");
});
