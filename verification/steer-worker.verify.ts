import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const ROWS = ["fm-send", "agents-7-steer"];
const AWKWARD = `say "it's $HOME" \`pwd\` C:\\tmp\t#{pane_id} à 船長`;

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-send.sh"] },
  async (check) => {
    const { claim } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, report } = await crew.spawn();
    const bystander = await crew.spawn();
    const send = (...args: string[]) => check.using({ env: { FM_SEND_SETTLE: "0" } }).bin("fm-send.sh", ...args);
    const heard = ["<started>"];
    const hears = (text: string, args: string[], line: string) => {
      heard.push(line);
      return claim(text, ROWS)
        .succeeded(send(...args))
        .value(() => crew.workerLog(id), "the worker's log")
        .equals(heard);
    };

    if (!(await hears("a steer reaches the worker once, as one line", [id, "add", "a test"], "add a test").within(10)))
      return;
    await hears("quotes, variables, a tab and other alphabets arrive as written", [id, AWKWARD], AWKWARD).within(10);
    await hears("a word that names a key is sent as text", [`fm-${id}`, "Escape"], "Escape").within(10);
    await hears("a key is sent as a key when asked for", [id, "--key", "Escape"], "<Escape>").within(10);

    report("needs-decision [key=colour]: red or blue?");
    report("needs-decision [key=size]: large or small?");
    await hears(
      "an answer reaches the worker and closes only its own question",
      [id, "--resolve-key", "colour", "red"],
      "red",
    )
      .file(`state/${id}.status`)
      .contains(/^resolved \[key=colour\]: answered: red$/m)
      .lacks("resolved [key=size]")
      .within(10);
    await claim("a question cannot be answered twice", ["fm-send"])
      .refused(send(id, "--resolve-key", "colour", "blue"), "no open decision")
      .file(`state/${id}.status`)
      .lacks("answered: blue");

    await claim("the other worker on the project hears only what is sent to it", ROWS)
      .succeeded(send(bystander.id, "stand by"))
      .value(() => crew.workerLog(bystander.id), "the other worker's log")
      .equals(["<started>", "stand by"])
      .value(() => crew.workerLog(id), "the first worker's log")
      .equals(heard)
      .within(10);
  },
);
