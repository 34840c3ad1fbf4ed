import { randomBytes } from "node:crypto";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { join as shellLine } from "shlex";
import type { Exit } from "../../../model/exit.ts";
import { describeExit } from "../../../model/exit.ts";
import { messageOf } from "../../../model/refusal.ts";
import type { TerminalOptions } from "../../../model/terminal.ts";
import { excerpt } from "../../../model/words.ts";
import { Capture } from "../../../sandbox/capture.ts";
import { launch } from "../../../sandbox/process.ts";
import { without } from "../../agents/agent.ts";
import { type Call, callHerdr } from "./api.ts";

const START_MS = 30_000;
const POLL_MS = 20;

/** The size leaves a pane about 160 by 50, as in tmux. A login shell might change a worker's PATH. */
/** The first with `headless_cols`. */
const LEAST_VERSION = "0.8.2";
const CONFIG = `onboarding = false
[server]
headless_cols = 190
headless_rows = 52
[terminal]
shell_mode = "non_login"
[update]
version_check = false
manifest_check = false
`;

export interface HerdrServer {
  session: string;
  version: string;
  /** The command with which a person attaches. */
  attach: string;
  call: Call;
  stop(): Promise<void>;
}

/**
 * Starts a Herdr server of our own, whose environment every pane inherits. It is a named session and not just a
 * socket, because a product in a pane may call `herdr --session "$HERDR_SESSION"`, which ignores HERDR_SOCKET_PATH.
 */
export async function startServer({ program, env, dir, server }: TerminalOptions): Promise<HerdrServer> {
  const session = `verify-${randomBytes(2).toString("hex")}`;
  const own = { XDG_CONFIG_HOME: join(dir, "c"), HERDR_CONFIG_PATH: join(dir, "herdr.toml") };
  // A session's sockets lie below the config folder, so the panes know that folder by a short name.
  const configHome = env.XDG_CONFIG_HOME || join(dir, "config");
  mkdirSync(configHome, { recursive: true });
  symlinkSync(configHome, own.XDG_CONFIG_HOME);
  writeFileSync(own.HERDR_CONFIG_PATH, CONFIG);
  const socket = join(own.XDG_CONFIG_HOME, "herdr/sessions", session, "herdr.sock");

  const output = new Capture();
  const running = launch({
    argv: [...server.prefix, program, "server", "--session", session],
    confinement: server.confinement,
    cwd: dir,
    env: { ...without(env, /^HERDR_/), ...own },
    onStdout: (data) => output.add(data),
  });
  let exit: Exit | undefined;
  const ended = running.exit.then((how) => {
    exit = how;
  });
  const lastWords = (): string => excerpt(output.text().trim(), 1000) || "it printed nothing";

  // A product may start another server on the same socket. That one does not have our primary.
  const call: Call = async (method, params) => {
    if (exit) throw new Error(`herdr's server has ended (${describeExit(exit)})`);
    return callHerdr(socket, method, params);
  };
  // Herdr takes TERM as a request to close its panes and go. Unlike a request, a signal can reach no other server.
  const stop = async (): Promise<void> => {
    running.stop();
    await ended;
  };
  const settings = Object.entries(own).map(([name, value]) => `${name}=${value}`);
  // Herdr refuses to open inside a pane of its own, which it tells by HERDR_ENV.
  const attach = shellLine(["env", "-u", "HERDR_ENV", ...settings, program, "session", "attach", session]);

  let tooOld: string | undefined;
  for (const began = performance.now(); ; await sleep(POLL_MS)) {
    try {
      const { version, protocol } = await call("ping", {});
      tooOld = String(version).localeCompare(LEAST_VERSION, "en", { numeric: true }) < 0 ? String(version) : undefined;
      if (tooOld) break;
      return { session, version: `${version}, protocol ${protocol} (${program})`, attach, call, stop };
    } catch (error) {
      if (!exit && performance.now() - began < START_MS) continue;
      const why = exit ? describeExit(exit) : messageOf(error);
      await stop();
      throw new Error(`herdr did not start (${why}): ${lastWords()}`);
    }
  }
  await stop();
  throw new Error(
    `herdr ${tooOld} gives every pane 80 by 24, too small for an agent; install ${LEAST_VERSION} or later, or use tmux`,
  );
}
