import { feature, type Pattern, type Ran } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const ROWS = ["fm-send"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-send.sh"] },
  async (check) => {
    const { bin, using, claim } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, report } = await crew.spawn();
    const send = (...args: string[]) => bin("fm-send.sh", ...args);
    const stopped = (text: string, command: Promise<Ran>, says: Pattern, status = 1) =>
      claim(text, ROWS)
        .refused(command, { status, says })
        .value(() => crew.workerLog(id), "the worker's log")
        .equals(["<started>"]);

    await stopped("a steer for a task that is not on record is refused", send("nobody", "hello"), "not resolvable");
    await stopped(
      "the start of a task's name is not taken for the task",
      send(`fm-${id.slice(0, -1)}`, "hello"),
      "no metadata",
    );
    await stopped(
      "a steer for a session that does not exist is refused",
      send("gone:window", "hello"),
      /not a live|not sent/,
    );
    await stopped(
      "with no home named, firstmate does not guess whose worker is meant",
      using({ env: { FM_HOME: undefined } }).bin("fm-send.sh", id, "hello"),
      "FM_HOME is not set",
    );
    await stopped(
      "an agent that is validating a change may not steer the crew",
      using({ env: { NO_MISTAKES_GATE: "1" } }).bin("fm-send.sh", id, "hello"),
      "must not drive the fleet",
      3,
    );

    report("needs-decision [key=colour]: red or blue?");
    await stopped(
      "an answer under a mistyped key is not sent",
      send(id, "--resolve-key", "color", "red"),
      "nothing was sent",
    );
    await stopped("an empty answer is not sent", send(id, "--resolve-key", "colour"), "nonempty answer");

    await claim("the worker was listening all along, and its question is still open", ROWS)
      .succeeded(send(id, "carry on"))
      .value(() => crew.workerLog(id), "the worker's log")
      .equals(["<started>", "carry on"])
      .file(`state/${id}.status`)
      .lacks("resolved")
      .within(10);
  },
);
