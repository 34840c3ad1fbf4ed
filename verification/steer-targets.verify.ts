import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals } from "./support/clean-refusal.ts";
import { setUpPaintedCrew, writeMeta } from "./support/painted-crew.ts";

export default feature(
  { needs: ["tmux", "bin/fm-send.sh", "bin/fm-busy-event.sh"], proves: ["fm-send"] },
  async (check) => {
    const { bin, claim, must, path, read, using, write } = check;
    const crew = setUpPaintedCrew(check);
    const id = await crew.seat({ program: "claude" });
    const refuses = cleanRefusals(check, () => crew.workerLog(id));
    const send =
      (...args: string[]) =>
      () =>
        bin("fm-send.sh", ...args);
    const hears = (text: string, task: string, args: string[], ...lines: string[]) => {
      const earlier = crew.workerLog(task);
      return claim(text)
        .succeeded(send(...args)())
        .value(() => crew.workerLog(task), "the worker's log")
        .equals([...earlier, ...lines]);
    };

    const from = (FM_HOME: string) => () => using({ env: { FM_HOME } }).bin("fm-send.sh", id, "hello");
    await refuses("a home that is not there is not made", from(path("nowhere")), "is not a directory");
    await refuses("a folder with no state is no home", from(path("data")), "is missing; fm-send cannot resolve");

    writeMeta(check, "blank", { kind: "ship" });
    await refuses("a record with no window gets no guess", send("blank", "hello"), "no backend target recorded");
    writeMeta(check, "odd", { window: `firstmate:fm-${id}`, backend: "teletype" });
    await refuses("a record with an unknown back end is not taken for tmux", send("odd", "hi"), "unknown backend");
    rmSync(path("state/odd.meta"));
    writeMeta(check, "pane", { window: "lab:w1:p2", backend: "herdr", herdr_session: "lab", herdr_pane_id: "w1:p2" });
    await refuses("half of a Herdr target is refused, with the whole one", send("w1:p2", "hi"), "such as 'lab:w1:p2'");
    await refuses("a Herdr target that does not answer is refused", send("fm-x:w9:p9", "hi"), "not a live herdr");
    writeMeta(check, "closed", { window: "firstmate:fm-closed" });
    await refuses("text for a closed window is reported as not sent", send("closed", "hi"), "text not sent to");
    await refuses("so is a key", send("closed", "--key", "Enter"), "key 'Enter' not sent to firstmate:fm-closed");

    const window = `firstmate:fm-${id}`;
    await hears("a recorded window can be named in place of its task", id, [window, "/review"], "/review").within(10);

    const token = (await must(bin("fm-busy-event.sh", "arm", path("state"), id))).stdout.trim();
    const [meta, record] = [read(`state/${id}.meta`), `state/${id}.busy-state`];
    await hears("a key that is no interrupt leaves Claude Code busy", id, [id, "--key", "Enter"], "<Enter>")
      .file(record)
      .contains("seq=1 state=busy")
      .within(10);
    await hears("an interrupt marks it idle, since no hook of its own will", id, [id, "--key", "Escape"], "<Escape>")
      .file(record)
      .contains(`gen=${token} seq=2 state=idle source=fm-interrupt event=interrupt`)
      .within(10);
    write(`state/${id}.meta`, `${meta}busy_gen=${token}\n`);
    await hears("so it does under the token in its record", id, [window, "--key", "Escape"], "<Escape>")
      .file(record)
      .contains("seq=3 state=idle")
      .within(10);
    write(`state/${id}.meta`, `${meta}busy_gen=former\n`);
    await claim("under a former worker's token the record is kept, and that is an error")
      .refused(send(id, "--key", "Escape")(), { status: 1, says: "interrupt state could not be recorded" })
      .file(record)
      .contains("seq=3 ");

    const muse = await crew.seat({ program: "muse" });
    await hears(
      "after an interrupt, the prompt that Muse puts back is cleared",
      muse,
      [muse, "--key", "Escape"],
      "<Escape>",
      "<C-u>",
    ).within(10);
    rmSync(path(`state/${muse}.meta`));
    await hears("a live window outside this home can be named", muse, [`firstmate:fm-${muse}`, "$5"], "$5").within(10);
  },
);
