import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals, locksIn } from "./support/clean-refusal.ts";
import { fieldLines, writeMeta } from "./support/painted-crew.ts";
import { HOST, MATE } from "./support/remote.ts";
import { CONTROL, REMOTE_META, scriptedHost } from "./support/scripted-host.ts";

const [DOCTOR, INHERIT] = ["fm-remote-doctor.sh", "fm-remote-inherit.sh"];
const META = `state/${MATE}.meta`;
const ROUTE = { backend: "herdr", target: "fm-remote:w1:p2", herdr_session: "fm-remote", harness: "codex" };
const CARRIER = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;

export default feature(
  { needs: ["git", "bin/fm-spawn.sh", "bin/fm-on.sh", "bin/fm-remote-secondmate-control.sh"], proves: ["fm-spawn"] },
  async (check) => {
    const { claim, path, read, write } = check;
    const host = await scriptedHost(check);
    const spawn =
      (...args: string[]) =>
      () =>
        host.bin("fm-spawn.sh", MATE, "--secondmate", ...args);
    const refuses = cleanRefusals(check);
    const codex = spawn("--harness", "codex");
    const asked = (text: string, scripts: string[]) =>
      claim(text)
        .value([...new Set(host.takeRequests().map(([script]) => script))], "the scripts asked for")
        .equals(scripts);

    await refuses("a remote second mate takes no local home", spawn("here", "codex"), "accepts no local home", 2);
    await refuses("nor a whole command", spawn("codex --plain"), "not a raw launch command: codex --plain");
    await refuses("nor a back end but Herdr", spawn("codex", "--backend", "tmux"), "herdr backend, not 'tmux'");
    write("config/secondmate-harness", "codex big heroic\n");
    await refuses("nor an unknown effort", spawn(), "invalid configured remote secondmate effort: heroic");
    for (const key of ["kind", "remote_host", "remote_root", "home"]) {
      writeMeta(check, MATE, { ...REMOTE_META, [key]: "other" });
      await refuses(`a record with another ${key} is not overwritten`, codex, "does not identify this remote");
    }
    rmSync(path(META));
    await asked("none of these reached the host", []);

    host.answer(DOCTOR, 255);
    await refuses(
      "a host out of reach keeps its route",
      codex,
      `could not be confirmed; preserved route ${HOST}:`,
      255,
    );
    host.answer(DOCTOR, 1, "error: Herdr is missing");
    await refuses("a host that is not ready is refused, with its reason", codex, ["is not ready", "Herdr is missing"]);
    await asked("nothing is handed to a host before it is ready", [DOCTOR]);
    host.answer(DOCTOR, 0);

    const counter = write(`state/.remote-inherit-${MATE}.generation`, "damaged\n");
    await refuses("a damaged count of transfers stops the launch", codex, "generation could not be published");
    rmSync(counter);
    host.answer(INHERIT, 255);
    await refuses("so does a transfer whose end is unknown", codex, "inheritance completion is unknown", 255);
    host.answer(INHERIT, 4);
    await refuses("so does one that failed", codex, "inheritance failed; launch refused", 4);
    await asked("nothing is launched without the captain's settings", [DOCTOR, INHERIT]);
    host.answer(INHERIT, 0);

    host.answer(CONTROL, 255, "error: connection closed");
    const unknown = ["connection closed", "launch completion is unknown; preserved route"];
    await refuses("a launch whose end is unknown is not recorded", codex, unknown, 255);
    host.answer(CONTROL, 1, "error: no such home");
    await refuses("nor is one that failed", codex, "no such home");
    for (const [where, change, says] of [
      ["on another back end", { backend: "tmux" }, "returned backend 'tmux', expected herdr"],
      ["of another program", { harness: "claude" }, "malformed route metadata"],
      ["in another session", { target: "default:w1:p2" }, "expected 'fm-remote'"],
    ] as const) {
      host.answer(CONTROL, 0, fieldLines({ ...ROUTE, ...change }));
      await refuses(`nor is one ${where}`, codex, says);
    }

    host.takeRequests();
    host.answer(CONTROL, 0, fieldLines(ROUTE));
    write("config/secondmate-harness", "codex big high\n");
    const launch = () => host.takeRequests().at(-1)?.join(" ");
    await claim("a launch passes the pinned settings on, records the route, and listens for replies")
      .succeeded(spawn()(), `window=remote:${MATE} worktree=/srv/mate remote=${HOST} backend=herdr\n`)
      .value(launch, "the last request")
      .equals(`${CONTROL} launch ${MATE} codex big high herdr`)
      .file(META)
      .equals(fieldLines({ ...REMOTE_META, model: "big", effort: "high" }))
      .value(() => locksIn(check), "the locks")
      .equals([])
      .value(async () => (await host.bin("fm-procevent.sh", "list")).stdout, "the sources")
      .contains(`remote-reply-${MATE}`);

    write("state/.lock", "4242\n");
    write("state/.trace-context-effective", "4242 on\n");
    write("config/secondmate-harness", "codex\n");
    host.answer(CONTROL, 0, fieldLines({ ...ROUTE, traceparent: CARRIER }));
    await claim("a second launch offers a trace, and records the one that the running agent really has")
      .succeeded(spawn()())
      .value(launch, "the last request")
      .contains(/ codex - - herdr 00-[0-9a-f]{32}-[0-9a-f]{16}-01$/)
      .value(() => read(META), "the record")
      .equals(fieldLines({ ...REMOTE_META, traceparent: CARRIER }));
  },
);
