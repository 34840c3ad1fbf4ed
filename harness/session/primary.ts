import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quote, join as shellLine } from "shlex";
import type { Activity } from "../model/session.ts";
import type { Terminal } from "../model/terminal.ts";
import { excerpt } from "../model/words.ts";
import { sendSignal } from "../sandbox/process.ts";
import { findProcess } from "../sandbox/process-table.ts";
import { type Agent, lastLines, shownAfter, type Typed } from "./agents/agent.ts";
import { fitToTerminal } from "./long-lines.ts";
import { readIfThere } from "./predicates/probes.ts";
import { EnvironmentFault, StepMissed } from "./stops.ts";

export const POLL_MS = 40;
const READY_MS = 120_000;
/** A screen that is no prompt and has not changed for this long is waiting for someone. */
const STILL_MS = 30_000;
const DIALOG_MS = 1000;
const QUIT_MS = 30_000;
/** A resting agent that has not taken a message by then never will. */
const RECEIPT_MS = 30_000;
/** A command of the agent's own, such as /compact, leaves no receipt. One that starts a turn has done so by then. */
const COMMAND_MS = 2000;
/** A program that has ignored TERM for this long, as a shell does, is told that its terminal is gone. */
const HANG_UP_MS = 1000;

/** A message, with the count of prompts and the screen from before it. */
interface Unreceived {
  message: string;
  prompts: number;
  screen: string;
}

/** The agent that the messages are typed into. */
export class Primary {
  activity: Activity = "starting";
  screen = "";
  /** How many of our messages it has been seen to take. */
  messages = 0;
  #since = performance.now();
  #process: { pid: number; startedAt: number; typed?: Typed } | undefined;
  #unreceived: Unreceived | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly terminal: Terminal,
    private readonly paths: { dir: string; root: string; bash: string; isConfined?: boolean },
    /** Throws when the session must stop. */
    private readonly guard: () => void,
  ) {}

  get isLaunched(): boolean {
    return this.#process !== undefined;
  }

  get isFresh(): boolean {
    return this.#process?.typed === undefined;
  }

  /** For how long it has been doing what it does. */
  get steadyMs(): number {
    return performance.now() - this.#since;
  }

  /** A program that gives no receipt may work without showing it. */
  get hasTakenMessage(): boolean {
    return this.#unreceived === undefined || !this.agent.journal;
  }

  /** Why nothing more will happen, if so. A dialog that only flashes by is no question. */
  get stop(): string | undefined {
    const status = readIfThere(this.#file("status"))?.trim();
    if (this.activity === "gone") return `the primary exited${status ? ` with status ${status}` : ""}`;
    return this.activity === "asking" && this.steadyMs > DIALOG_MS
      ? "the primary stopped to ask a question"
      : undefined;
  }

  /** The end of its screen, for a message. */
  get lastWords(): string {
    return lastLines(this.screen, 15)
      .map((line) => line.trimEnd())
      .join("\n");
  }

  /** All that a program without a journal can be known to have said. */
  get saidSinceMessage(): string {
    return shownAfter(this.#process?.typed?.message ?? "", this.screen);
  }

  /** Starts it and waits for its prompt. Nothing is typed into whatever else it shows. */
  async launch(): Promise<void> {
    // It has started here before, so the machine is not what keeps it from starting again.
    const Stop = this.isLaunched ? StepMissed : EnvironmentFault;
    const [pidFile, statusFile] = [this.#file("pid"), this.#file("status")];
    for (const file of [pidFile, statusFile]) rmSync(file, { force: true });
    // The script tells us the agent's device, its process id and how it ended, whichever terminal runs it.
    const start = shellLine([this.paths.bash, "-c", 'echo $$ >"$0"; exec "$@"', pidFile, ...this.agent.argv]);
    const script = [
      `tty >${quote(this.#file("tty"))}`,
      `cd ${quote(this.paths.root)} && ${start}`,
      `echo $? >${quote(statusFile)}`,
    ];
    writeFileSync(this.#file("sh"), `${script.join("\n")}\n`);
    this.#process = { pid: 0, startedAt: performance.now() };
    this.#become("starting");
    await this.terminal.run([this.paths.bash, this.#file("sh")]);

    for (let shown = "", shownAt = performance.now(); ; await sleep(POLL_MS)) {
      const activity = await this.look();
      if (activity === "resting" || activity === "working") return;
      if (this.screen !== shown) [shown, shownAt] = [this.screen, performance.now()];
      const isLate = performance.now() - shownAt > STILL_MS || this.steadyMs > READY_MS;
      const why = this.stop ?? (isLate && "the primary did not show its prompt");
      if (why) throw new Stop(`${why} at its start, and nothing was typed. Its screen:\n${this.lastWords}`);
      this.guard();
    }
  }

  async look(): Promise<Activity> {
    const process = this.#process;
    if (!process) return this.activity;
    process.pid ||= Number(readIfThere(this.#file("pid")) ?? 0);
    // Asked first, so that the screen that goes with "gone" has its last words.
    const isGone = readIfThere(this.#file("status")) !== undefined || (process.pid > 0 && !findProcess(process.pid));
    this.screen = await this.terminal.screen();
    this.#become(isGone ? "gone" : process.pid > 0 ? this.agent.activity(process, this.screen) : "starting");
    if (this.#unreceived && this.#isReceived(this.#unreceived)) {
      this.#unreceived = undefined;
      this.messages++;
    }
    return this.activity;
  }

  /** Types a message and submits it, once. */
  async type(message: string): Promise<void> {
    const before = { prompts: this.agent.journal?.prompts().length ?? 0, screen: this.screen };
    this.#unreceived = undefined;
    // A confined session has a /dev of its own, in which the same name is another terminal.
    const root = this.paths.isConfined ? `/proc/${this.#process?.pid}/root` : "";
    const tty = root + (readIfThere(this.#file("tty"))?.trim() ?? "");
    const text = this.agent.journal ? message : await fitToTerminal(message, this.paths.bash, tty);
    await this.#submit(this.agent.pastes(text));
    if (this.#process) this.#process.typed = { message, at: performance.now() };
    this.#unreceived = { message, ...before };
    this.#since = performance.now();
  }

  /** Throws if it rests without having taken the message: then the product was never asked. */
  demandReceipt(): void {
    const taken = this.#unreceived && this.agent.journal?.prompts().slice(this.#unreceived.prompts);
    if (!taken || this.activity !== "resting") return;
    const instead = taken.length > 0 ? `; it took ${JSON.stringify(excerpt(taken.join("\n"), 600))}` : "";
    throw new EnvironmentFault(`the primary did not receive the message as it was typed${instead}`);
  }

  /** Asks it to exit, and says whether it did. */
  async quit(patienceMs = QUIT_MS): Promise<boolean> {
    const activity = await this.look();
    const pid = this.#process?.pid;
    if (activity === "gone" || !pid) return true;
    if (this.agent.quit && activity === "resting") await this.#submit([this.agent.quit]);
    else sendSignal(pid, "SIGTERM");
    let [hasConfirmed, mayHangUp] = [false, !this.agent.quit];
    for (const began = performance.now(); performance.now() - began < patienceMs; await sleep(POLL_MS)) {
      if ((await this.look()) === "gone") return true;
      if (mayHangUp && performance.now() - began > HANG_UP_MS) mayHangUp = !sendSignal(pid, "SIGHUP");
      // The one question that we answer is the one that our own request to exit raises.
      if (hasConfirmed || !this.agent.quitQuestion?.test(this.lastWords)) continue;
      hasConfirmed = true;
      await this.terminal.pressEnter();
    }
    return false;
  }

  async #submit(pastes: readonly string[]): Promise<void> {
    for (const paste of pastes) await this.terminal.paste(paste);
    // Enter would answer a dialog that has opened meanwhile.
    if ((await this.look()) === "asking" && this.agent.journal)
      throw new EnvironmentFault("a dialog opened while a message was being typed");
    await this.terminal.pressEnter();
  }

  #isReceived({ message, prompts, screen }: Unreceived): boolean {
    const taken = this.agent.journal?.prompts().slice(prompts);
    if (!taken) return this.screen !== screen;
    if (taken.some((prompt) => prompt.trimEnd() === message)) return true;
    const restMs = this.activity === "resting" ? this.steadyMs : 0;
    if (message.startsWith("/")) return taken.length > 0 || restMs > COMMAND_MS;
    if (restMs > RECEIPT_MS) this.demandReceipt();
    return false;
  }

  #become(activity: Activity): void {
    if (activity !== this.activity) this.#since = performance.now();
    this.activity = activity;
  }

  #file(ending: string): string {
    return join(this.paths.dir, `primary.${ending}`);
  }
}
