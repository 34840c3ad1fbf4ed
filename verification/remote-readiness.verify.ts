import { readlinkSync, rmSync } from "node:fs";
import { type Check, feature } from "verify-ledger";
import { QUEUE, remoteHost } from "./support/remote.ts";
import { REGISTRY } from "./support/secondmate.ts";
import { spareForeignWorkers } from "./support/spare-workers.ts";

const DOCTOR = "fm-remote-doctor.sh";
const REAPER = "fm-remote-job-reap-orphans.sh";

export default feature(
  {
    needs: [
      "git",
      "ps",
      "tasks-axi",
      "bin/fm-remote-home-seed.sh",
      "bin/fm-on.sh",
      "bin/fm-remote-doctor.sh",
      "bin/fm-remote-job-worker.sh",
      "bin/fm-remote-job-reap-orphans.sh",
    ],
  },
  async (check) => {
    const { claim, exists, read, write } = check;
    if (["/usr/bin/herdr", "/bin/herdr"].some(exists))
      check.skip("the doctor's repair would start this machine's Herdr");
    const { account, behave, bin, code, home, on, seed } = await remoteHost(check);
    const link = `${account}/.local/bin/fm-remote-entrypoint.sh`;
    const pidFile = `${account}/${QUEUE}/worker.pid`;
    const servingPid = () => (exists(pidFile) ? Number(read(pidFile)) : undefined);
    check.defer(() => stopWorkersOf(check, code));

    await claim("a host that is not ready gets no home and no route, and the captain is told what to do", [
      "fm-remote-home-seed",
      "fm-remote-doctor",
    ])
      .refused(seed("--no-projects"), /nothing was provisioned/)
      .contains("check herdr=human:", "action: herdr: install")
      .file(home)
      .absent()
      .file(REGISTRY)
      .absent();

    const repaired = await claim(
      "what needs no person was repaired on the way: the entry point's link and the job worker",
      ["fm-remote-doctor", "fm-remote-job-worker"],
    )
      .value(() => readlinkSync(link), "the link")
      .equals(`${code}/bin/fm-remote-entrypoint.sh`)
      .file(pidFile)
      .exists();
    if (!repaired) return;

    // A set-up that cannot reach its host keeps the route, which the doctor is called by.
    behave("offline");
    await seed("--no-projects");
    behave();
    rmSync(link);
    await claim("without --fix the doctor names a gap and leaves it", ["fm-remote-doctor"])
      .refused(on(DOCTOR), /check entrypoint-link=fixable/)
      .contains("check remote-job-probe=ok")
      .file(link)
      .absent();

    write(link, "The owner's own file\n");
    await claim("a repair never replaces a file that is not firstmate's", ["fm-remote-doctor"])
      .refused(on(DOCTOR, "--fix"), /check entrypoint-link=human/)
      .file(link)
      .equals("The owner's own file\n");

    const crashed = await check.waitFor("the worker's process id", servingPid);
    process.kill(crashed, "SIGKILL");
    await claim("a job worker that is killed comes back", ["fm-remote-job-worker"])
      .value(() => (servingPid() ?? crashed) !== crashed, "whether a new one serves")
      .equals(true)
      .within(30);

    spareForeignWorkers(check);
    const healthy = await bin(REAPER, "--dry-run");
    // Firstmate knows a checkout by this file.
    rmSync(`${code}/AGENTS.md`);
    const preview = await bin(REAPER, "--dry-run");
    const onlyOurs = await claim(
      "a preview of the sweep names the worker only once its copy of firstmate is gone, and stops nothing",
      ["fm-remote-job-reap-orphans"],
    )
      .succeeded(healthy)
      .equals("")
      .succeeded(preview, `would reap abandoned remote job worker ${servingPid()} `)
      .value(
        preview.stdout.split("\n").filter((line) => line && !line.includes(code)),
        "other workers",
      )
      .equals([])
      .file(pidFile)
      .exists();
    if (!onlyOurs) return;

    await claim("the sweep stops it, with the supervisor that would restart it", ["fm-remote-job-reap-orphans"])
      .succeeded(bin(REAPER), `pruned code root ${code}`)
      .value(() => workersOf(check, code), "the workers left")
      .equals([]);
  },
);

/** The doctor detaches the worker that it starts. It is known by the path of this check's own copy of firstmate. */
async function workersOf({ using }: Check, code: string): Promise<{ pid: number; group: number }[]> {
  const { stdout } = await using({ quiet: true }).run("ps", "-Aww", "-o", "pid=,pgid=,command=");
  return [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)]
    .filter(([, , , command]) => command?.includes(` ${code}/bin/fm-remote-job-worker.sh`))
    .map(([, pid, group]) => ({ pid: Number(pid), group: Number(group) }));
}

async function stopWorkersOf(check: Check, code: string): Promise<void> {
  for (const { pid, group } of await workersOf(check, code)) if (pid === group) process.kill(pid);
  await check.waitFor("the job worker to stop", async () => (await workersOf(check, code)).length === 0);
}
