import type { Check } from "verify-ledger";

const TOOLS = ["no-mistakes", "gh-axi", "chrome-devtools-axi", "lavish-axi", "quota-axi"];

/** Gives a session start the tools that it looks for, new enough, and a `gh` that is logged in. They do no work. */
export function standInToolchain(check: Check): void {
  for (const tool of TOOLS) standInVersion(check, tool, "9.0.0");
  check.standIn("gh", '[ "$*" = "auth status" ]');
}

export function standInVersion(check: Check, tool: string, version: string): void {
  check.standIn(tool, `[ "$1" = --version ] && echo ${version}`);
}

/** Waits for the end of the network worker that a session start detaches. It outlives its report a little. */
export async function networkWorkerEnded(check: Check): Promise<void> {
  const status = "state/.startup-network.status";
  if (!check.exists(status)) return;
  const pid = /^pid=([1-9]\d*)$/m.exec(check.read(status))?.[1];
  if (!pid) return;
  await check.waitFor("the network report", () => !/^state=running$/m.test(check.read(status)), 60);
  const ps = check.using({ quiet: true });
  await check.waitFor(
    "the network worker's end",
    async () => !/^\s*[^Z\s]/.test((await ps.run("ps", "-o", "stat=", "-p", pid)).stdout),
  );
}
