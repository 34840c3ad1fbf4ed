import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Check, Ran, Runner } from "verify-ledger";
import { besideHome, CHARTER } from "./secondmate.ts";
import { installStandIn } from "./stand-in.ts";

export const HOST = "buildbox";
export const MATE = "far";
/** Within an account. */
export const QUEUE = ".firstmate/remote-job";

/** `ready` passes the readiness check without running it. `hangs-up-after-<script>` runs the script and loses the answer. */
type Behavior = "ready" | "offline" | `hangs-up-after-${string}`;

/** The other machine: a throwaway account that the ssh stand-in leads to. */
export interface RemoteHost {
  account: string;
  /** Its copy of firstmate. */
  code: string;
  /** Where the second mate's home goes. */
  home: string;
  /** Runs the first mate's scripts, which want a checkout that git tracks. */
  bin: Runner["bin"];
  using: Runner["using"];
  /** `fm-remote-home-seed.sh` for the second mate. */
  seed(...projects: string[]): Promise<Ran>;
  /** `fm-on.sh` for the second mate. */
  on(script: string, ...args: string[]): Promise<Ran>;
  /** Replaces how it behaved before. */
  behave(...behaviors: Behavior[]): void;
}

export async function remoteHost(check: Check): Promise<RemoteHost> {
  if (process.platform !== "linux") check.skip("only on Linux can the remote job worker run in a throwaway account");
  if (!check.exists(userInfo().homedir)) check.skip("the remote entry point needs a user whose home folder exists");
  const code = await check.privateCopy();
  if (!check.read(join(code, "bin/fm-remote-job-lib.sh")).includes("FM_REMOTE_JOB_STATE_ROOT")) {
    check.skip("this firstmate's job queue cannot be kept out of the real home");
  }
  const account = besideHome(check, "account");
  for (const folder of [".local/bin", "tmp"]) mkdirSync(join(account, folder), { recursive: true });
  const tools = await check.must(check.run("bash", "-c", "type -P git node tasks-axi"));
  for (const tool of tools.stdout.trimEnd().split("\n")) {
    symlinkSync(tool, join(account, ".local/bin", tool.replace(/.*\//, "")));
  }
  installStandIn(check, "ssh");
  Object.assign(check.env, { VERIFY_SSH_ACCOUNT: account, VERIFY_SSH_HOST: HOST });

  const home = join(account, "mate's home");
  // A push of the settings makes one request for each file, which takes minutes on a busy machine.
  const { bin, using } = check.using({ root: code, timeoutSec: 240 });
  return {
    account,
    code,
    home,
    bin,
    using,
    seed: (...projects) => using({ env: CHARTER }).bin("fm-remote-home-seed.sh", MATE, HOST, code, home, ...projects),
    on: (...request) => bin("fm-on.sh", MATE, ...request),
    behave(...behaviors) {
      rmSync(join(account, ".stand-in"), { recursive: true, force: true });
      for (const behavior of behaviors) check.write(join(account, ".stand-in", behavior), "");
    },
  };
}

/** A host as its owner prepares it: the entry point on PATH and the job worker running. */
export async function readyHost(check: Check): Promise<RemoteHost> {
  const host = await remoteHost(check);
  symlinkSync(join(host.code, "bin/fm-remote-entrypoint.sh"), join(host.account, ".local/bin/fm-remote-entrypoint.sh"));
  check.declareStandIn("a passed readiness check");
  host.behave("ready");
  await startJobWorker(check, host);
  return host;
}

/** A ready host that already has the second mate's home. */
export async function seededHost(check: Check): Promise<RemoteHost> {
  const host = await readyHost(check);
  await check.must(host.seed("--no-projects"));
  return host;
}

/** Returns when the worker serves or has ended; the claims that need it tell which. */
async function startJobWorker(check: Check, { code, account }: RemoteHost): Promise<void> {
  // A request knows the worker by its line in `ps`, which varies with the locale and time zone, and a login has neither.
  const asLogin = { LANG: undefined, LC_ALL: undefined, LC_CTYPE: undefined, TZ: undefined };
  const env = { ...asLogin, HOME: account, FM_REMOTE_JOB_POLL_SECONDS: "0.2" };
  const worker = check.using({ root: code, cwd: account, env }).startBin("fm-remote-job-worker.sh");
  let ended = false;
  void worker.ended.then(() => {
    ended = true;
  });
  check.defer(async () => {
    // Told alone, the supervisor waits for its child; a signal to the whole group would leave the child behind.
    if (!ended && worker.pid) process.kill(worker.pid);
    await check.waitFor("the job worker to stop", () => ended);
  });
  await check.waitFor("the job worker", () => ended || check.exists(join(account, QUEUE, "worker.ready")));
}
