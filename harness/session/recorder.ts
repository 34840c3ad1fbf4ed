import { appendFileSync, existsSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { create as createTar } from "tar";
import { messageOf } from "../model/refusal.ts";
import type { SessionProfile, SessionView, TimelineEntry } from "../model/session.ts";
import type { Terminal } from "../model/terminal.ts";
import { oneLine, someOf } from "../model/words.ts";
import { RecordWatcher } from "./record-changes.ts";

/** What was typed to the agent. */
const MESSAGES_LOG = "captain.log";
const TICK_MS = 10_000;
/** Screens are compared often at first; a long session would leave thousands. */
const SNAPSHOT_MS = { least: 1000, most: 10_000, shareOfAge: 0.1 };
const MOST_LISTED = 2000;

/** Keeps what a session looked like as it went. */
export class Recorder {
  readonly timeline: TimelineEntry[] = [];
  readonly beganAt: number = Date.now();
  readonly #began = performance.now();
  readonly #kept = new Map<string, string>();
  readonly #watcher: RecordWatcher;
  #tickAt = 0;
  #snapshotAt = SNAPSHOT_MS.least;

  constructor(
    private readonly view: SessionView,
    private readonly terminal: Terminal,
    private readonly profile: SessionProfile,
    /** The folders of the home that hold its records; with none, the whole home. */
    private readonly folders: readonly string[],
    redact: (text: string) => string,
  ) {
    const roots = new Map((folders.length === 0 ? ["."] : folders).map((folder) => [join(view.home, folder), folder]));
    if (view.work !== view.root) roots.set(view.work, basename(view.work));
    this.#watcher = new RecordWatcher(roots, redact);
    this.append(MESSAGES_LOG, "");
  }

  get #age(): number {
    return Math.round(performance.now() - this.#began);
  }

  add(entry: Omit<TimelineEntry, "atMs">): void {
    this.timeline.push({ atMs: this.#age, ...entry });
  }

  append(name: string, text: string): void {
    appendFileSync(join(this.view.keep, name), text);
  }

  message(text: string): void {
    this.append(MESSAGES_LOG, `${new Date().toISOString()}\t${text.replaceAll("\n", "\\n")}\n`);
    this.add({ kind: "message", text });
  }

  /** Call it often: it does what is due. */
  async keepUp(): Promise<void> {
    this.profile.observe?.(this.view);
    if (this.#age >= this.#tickAt) this.tick();
    if (this.#age >= this.#snapshotAt) await this.snapshot();
  }

  tick(): void {
    const columns = { ts: new Date().toISOString(), ...this.#columns() };
    if (this.#tickAt === 0) this.append("ticks.tsv", `${Object.keys(columns).join("\t")}\n`);
    this.append("ticks.tsv", `${Object.values(columns).join("\t")}\n`);
    this.#tickAt = this.#age + TICK_MS;
  }

  /** Keeps the records and each pane, where they have changed. */
  async snapshot(): Promise<void> {
    const { least, most, shareOfAge } = SNAPSHOT_MS;
    this.#snapshotAt = this.#age + Math.min(most, Math.max(least, this.#age * shareOfAge));
    const changes = this.#watcher.changes();
    if (changes.length > 0) this.add({ kind: "record", text: someOf(changes.map(({ path }) => path)), changes });
    this.#keepChanged("record", "records/state", "the home's records", this.#records());
    // A pane may close between the listing and the look; a terminal that has gone is noticed elsewhere.
    for (const { id, label, primary } of await this.terminal.panes().catch(() => [])) {
      const screen = await this.terminal.screen(id).catch(() => "");
      const name = primary ? "primary" : `${label}-${id}`.replace(/[^\w.-]+/g, "");
      const text = `${screen.replace(/ +$/gm, "").replace(/^\n+/, "").trimEnd()}\n`;
      if (text !== "\n") this.#keepChanged("pane", `panes/${name}`, primary ? "the primary" : oneLine(label), text);
    }
  }

  /** Packs the records as the session left them. */
  archive(): void {
    const { home, keep } = this.view;
    const present = this.folders.filter((folder) => existsSync(join(home, folder)));
    const paths = this.folders.length === 0 ? ["."] : present;
    if (paths.length > 0 && existsSync(home))
      createTar({ file: join(keep, "home-records.tar"), cwd: home, sync: true, portable: true }, paths);
  }

  /** A home that cannot be read is for the health check to judge. */
  #columns(): Record<string, string> {
    try {
      return this.profile.tick?.(this.view) ?? { primary: this.view.primary().activity };
    } catch (error) {
      return { fault: oneLine(`could not look: ${messageOf(error)}`) };
    }
  }

  #records(): string {
    try {
      if (this.profile.records) return this.profile.records(this.view);
      const { home } = this.view;
      return `${(this.folders.length === 0 ? ["."] : this.folders).flatMap((folder) => describeFiles(home, join(home, folder))).join("\n")}\n`;
    } catch (error) {
      return `the records could not be read: ${messageOf(error)}\n`;
    }
  }

  #keepChanged(kind: "pane" | "record", stem: string, label: string, text: string): void {
    if (this.#kept.get(stem) === text) return;
    this.#kept.set(stem, text);
    const file = `${stem}-${new Date().toISOString().replace(/[-:.]/g, "")}.txt`;
    mkdirSync(dirname(join(this.view.keep, file)), { recursive: true });
    writeFileSync(join(this.view.keep, file), text);
    this.add({ kind, text: label, file });
  }
}

function describeFiles(home: string, dir: string, lines: string[] = []): string[] {
  for (const entry of existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : []) {
    const path = join(dir, entry.name);
    if (lines.length >= MOST_LISTED || entry.name === ".git") continue;
    if (entry.isDirectory()) describeFiles(home, path, lines);
    else lines.push(`${relative(home, path)}\t${lstatSync(path, { throwIfNoEntry: false })?.size} bytes`);
  }
  return lines;
}
