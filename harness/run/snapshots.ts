import { existsSync, lstatSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isSnapshotName, SETTINGS_FILE, type SnapshotSettings } from "../assertions/snapshot.ts";
import { masksOf } from "../assertions/stored-text.ts";
import type { CheckEvent, Ending } from "../model/check.ts";
import { snapshotsOf } from "../model/paths.ts";
import { readText } from "../suite/text.ts";
import type { Job } from "./job.ts";

type Taken = Extract<CheckEvent, { type: "snapshot" }>;

const TIMEOUT_STATUS = 124;

/** The snapshots that one attempt at a check compares. */
export class Snapshots {
  /** By their names in lower case, which some disks do not tell apart. */
  readonly #taken = new Map<string, Taken>();
  readonly #clashes = new Set<string>();
  readonly #folder: string;
  readonly #shown: string;
  #wasCutShort = false;

  constructor(private readonly job: Job) {
    const { paths } = job.sandbox;
    this.#folder = snapshotsOf(job.feature.file);
    this.#shown = relative(job.prepared.suite.configDir, this.#folder);
    const settings: SnapshotSettings = {
      folder: this.#folder,
      shown: this.#shown,
      masks: masksOf(paths),
      isUpdate: job.rewrite !== undefined,
    };
    writeFileSync(join(paths.dir, SETTINGS_FILE), JSON.stringify(settings));
  }

  hear(event: CheckEvent): void {
    if (event.type === "command") {
      const { exit } = event;
      this.#wasCutShort ||= exit.kind === "timed out" || (exit.kind === "exited" && exit.status === TIMEOUT_STATUS);
    }
    if (event.type !== "snapshot" || !isSnapshotName(event.name)) return;
    const key = event.name.toLowerCase();
    const earlier = this.#taken.get(key) ?? event;
    if (earlier.text !== event.text || earlier.name !== event.name) this.#clashes.add(event.name);
    this.#taken.set(key, earlier);
  }

  /** Reports the names that were used twice, and under `--update` asks for what differs to be written. */
  close(ending: Ending, hasLoss: boolean): void {
    const { emit, rewrite, prepared, feature } = this.job;
    for (const name of this.#clashes) {
      const file = relative(prepared.suite.configDir, feature.file);
      const problem = `two different texts go by the snapshot name ${name}`;
      emit({ type: "lost", lost: { file, problem, cure: "give each a name of its own" } });
    }
    const isSound = ending.kind === "completed" && !this.#wasCutShort && !hasLoss && this.#clashes.size === 0;
    for (const { name, text, differs } of rewrite ? this.#taken.values() : []) {
      if (!differs) continue;
      const [file, shown] = [join(this.#folder, `${name}.txt`), `${this.#shown}/${name}.txt`];
      const obstacle = isSound ? this.#obstacle(file, text) : "the check, or a command of it, did not end cleanly";
      if (obstacle) emit({ type: "fault", reason: `${shown} was not written: ${obstacle}` });
      else {
        const source = existsSync(file) ? readText(file, { keepMark: true }) : undefined;
        rewrite?.({ file, shown, source, from: 0, to: source?.length ?? 0, text: savedLike(source ?? "", text) });
      }
    }
  }

  #obstacle(file: string, text: string): string | undefined {
    if (this.job.redactor.text(text) !== text) return "its text holds a secret; filter that out first";
    const isLink = [this.#folder, file].some((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
    return isLink ? "it is behind a link, which may lead out of the suite" : undefined;
  }
}

function savedLike(source: string, text: string): string {
  const lineEnd = /\r\n?|\n/.exec(source)?.[0] ?? "\n";
  const body = text === "" ? "" : `${text}\n`;
  return (source.startsWith("\uFEFF") ? "\uFEFF" : "") + body.replaceAll("\n", lineEnd);
}
