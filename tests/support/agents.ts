// Runs real agent programs safely: the pinned ones, with a dummy key, and with no network but loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { needing } from "./needs.ts";
import { ROOT } from "./verify.ts";

export const AGENTS_BIN = join(process.env.VERIFY_TEST_AGENTS ?? join(ROOT, ".tools/agents"), "node_modules/.bin");
const IS_ROOT = process.getuid?.() === 0;
const NOBODY = "65534";

/** Put before a command, it leaves that command a network of its own with only loopback in it. */
export const OFFLINE = [
  ...["unshare", "--net", ...(IS_ROOT ? [] : ["--map-current-user", "--keep-caps"])],
  ...["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "-"],
  // Only `ip` needs the capabilities, and Codex's sandbox refuses to start with them.
  ...(IS_ROOT ? [] : ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]),
];

/** Options for a test that needs Claude Code or Codex. */
export const withAgents = { skip: whyNoAgents() };

function whyNoAgents() {
  if (!existsSync(join(AGENTS_BIN, "claude")))
    return "the agent programs are not installed: run scripts/install-agents";
  if (needing("tmux", "ps").skip) return needing("tmux", "ps").skip;
  const [program, ...args] = OFFLINE;
  return spawnSync(program, [...args, "true"]).status === 0 ? false : "no network namespace can be made (unshare, ip)";
}

interface Options {
  env?: object;
  cwd?: string;
  /** Hands the workspace to `nobody` when the tests run as root: Claude Code refuses root its bypass mode. */
  unprivileged?: boolean;
  /**
   * The turns of a script, served as the caller's own endpoint in ANTHROPIC_BASE_URL and OPENAI_BASE_URL. With
   * VERIFY_REAL_SESSION=1 and those names in the config's `env.pass`, the harness takes it for a real model.
   */
  model?: object[] | number;
}

/** Options for a workspace's `verifyWith` or `start`: `product.verifyWith(offline(product), "run", "--rehearse")`. */
export function offline(product, { env = {}, cwd, unprivileged, model }: Options = {}) {
  const dropsRoot = unprivileged && IS_ROOT;
  if (dropsRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, product.base]);
  const loader = createRequire(join(ROOT, "package.json")).resolve("tsx");
  const serving = [
    process.execPath,
    "--import",
    loader,
    join(ROOT, "tests/support/with-model.ts"),
    JSON.stringify(model),
  ];
  return {
    cwd,
    env: { PATH: [AGENTS_BIN, process.env.PATH].join(delimiter), ...env },
    under: [
      ...OFFLINE,
      ...(dropsRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : []),
      ...(model ? serving : []),
    ],
  };
}
