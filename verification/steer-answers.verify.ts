import { feature } from "verify-ledger";
import { cleanRefusals } from "./support/clean-refusal.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";
import { BACKLOG } from "./support/secondmate.ts";

const ASKED = "needs-decision [key=colour]: red?\nblocked [key=port]: which?\nneeds-decision [key=font]: serif?\n";

export default feature(
  { needs: ["tmux", "perl", "tasks-axi", "bin/fm-send.sh", "bin/fm-captain-hold.sh"], proves: ["fm-send"] },
  async (check) => {
    const { bin, claim, must, read, run, write } = check;
    const crew = setUpPaintedCrew(check);
    const id = await crew.seat();
    const status = write(`state/${id}.status`, ASKED);
    for (const held of ["database", `${id}-decision-size`]) {
      await must(bin("fm-captain-hold.sh", "hold", held, "--title", "Decide", "--reason", "cost or speed"));
    }
    await must(run("tasks-axi", "add", "chore", "Ordinary work"));
    const refuses = cleanRefusals(check, () => [crew.workerLog(id), read(BACKLOG)]);
    const send =
      (words: string, target = id) =>
      () =>
        bin("fm-send.sh", target, ...words.split(" "));

    for (const [mistake, words, says] of [
      ["no key", "--resolve-key", "--resolve-key requires a key"],
      ["a key that could break the log's line", "--resolve-key=a]b red", "'a]b' is not a valid decision key"],
      ["the same key twice", "--resolve-key colour --resolve-key colour red", "duplicate --resolve-key 'colour'"],
      ["a keystroke for its text", "--resolve-key colour --key Enter", "cannot accompany --key"],
      ["a keystroke before the key", "--key Enter --resolve-key colour", "cannot accompany --key"],
      ["a task that is not held for the captain", "--resolve-key colour --resolve-key chore red", "'chore': no open"],
    ] as const) {
      await refuses(`an answer with ${mistake} is not sent, and closes nothing`, send(words), says);
    }
    const window = `firstmate:fm-${id}`;
    await refuses("nor is one to a window", send("--resolve-key colour red", window), "needs a task selector");

    const closed = `${ASKED}resolved [key=port]: answered: 80 red\nresolved [key=colour]: answered: 80 red\n`;
    const backlog = read(BACKLOG);
    await claim("one answer closes a question and a blocker, each in one plain line, and leaves the third open")
      .succeeded(send("--resolve-key=port --resolve-key colour 80\tred")())
      .value(() => crew.workerLog(id), "the worker's log")
      .equals(["<started>", "80\tred"])
      .file(status)
      .equals(closed)
      .file(BACKLOG)
      .equals(backlog)
      .within(10);

    await claim("an answer closes questions that wait in the backlog, under either form of their id")
      .succeeded(send("--resolve-key database --resolve-key size small\tSQLite")())
      .value(() => crew.workerLog(id).at(-1), "the worker's last line")
      .equals("small\tSQLite")
      .file(BACKLOG)
      .contains("- [x] database ", `- [x] ${id}-decision-size `, "- [ ] chore ", "small SQLite", `sent to ${id}`)
      .file(status)
      .equals(closed)
      .within(10);
    await refuses("such a question is not answered twice", send("--resolve-key database big"), "nothing was sent");

    const stuck = await crew.seat({ screen: ["› red"] });
    write(`state/${stuck}.status`, ASKED);
    await claim("an answer that may still be in the worker's input closes nothing")
      .refused(send("--resolve-key colour red", stuck)(), { status: 3, says: "submission is unconfirmed" })
      .file(`state/${stuck}.status`)
      .equals(ASKED);
  },
);
