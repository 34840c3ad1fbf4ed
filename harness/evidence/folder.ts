import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { evidenceRoot } from "../model/paths.ts";
import { codeOf, messageOf, Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { writeWhole } from "../model/write-whole.ts";
import type { Redactor } from "./redact.ts";
import { makeRedactor } from "./redact.ts";
import { formatSeal, SEAL_FILE, sha256 } from "./seal.ts";

/** The folder that holds all the runs of one checkout. */
export function runsFolder(checkout: string): string {
  return join(evidenceRoot(), `${basename(checkout)}-${createHash("sha256").update(checkout).digest().readUInt32BE()}`);
}

/** The evidence of one run, readable by its owner only. */
export class RunFolder {
  readonly dir: string;
  readonly redactor: Redactor;
  readonly #digests = new Map<string, string>();
  readonly #folders = new Set(["."]);

  constructor({ checkout, config }: Suite, commit: string | undefined, startedAt: Date) {
    this.redactor = makeRedactor(config.env.pass);
    const time = startedAt.toISOString().replace(/[-:]|\.\d+/g, "");
    const name = join(runsFolder(checkout), `${time}-${commit?.slice(0, 7) ?? "nocommit"}-${process.pid}`);
    try {
      makeRunsFolder(dirname(name));
      // In containers that share the folder, two runs can have the same second and the same process id.
      let twin = 1;
      while (!mkdirSync(twin === 1 ? name : `${name}.${twin}`, { recursive: true, mode: 0o700 })) twin++;
      this.dir = twin === 1 ? name : `${name}.${twin}`;
    } catch (error) {
      throw new Refusal(
        `cannot keep evidence in ${dirname(name)}: ${messageOf(error)}; set VERIFY_EVIDENCE_ROOT to a folder of your own`,
      );
    }
  }

  /** Made before a check starts, so that a run that is killed still shows what it had begun. */
  makeFolder(path: string): void {
    this.#keeping(() => mkdirSync(join(this.dir, path), { recursive: true, mode: 0o700 }));
    this.#folders.add(path);
  }

  write(path: string, text: string): void {
    this.writeRedacted(path, this.redactor.text(text));
  }

  /** For what has been through a redactor: a result, what is rendered from one, and another run's evidence. */
  writeRedacted(path: string, content: string | Uint8Array): void {
    if (!this.#folders.has(dirname(path))) this.makeFolder(dirname(path));
    this.#keeping(() => writeFileSync(join(this.dir, path), content, { mode: 0o600 }));
    this.#digests.set(path, sha256(content));
  }

  /**
   * Seals what was written here, so that whatever else got into the folder shows as added or changed. The last file is
   * renamed into place after the seal, so whoever reads that file finds a folder that is whole.
   */
  seal(lastFile: string, content: string): void {
    this.#keeping(() => {
      for (const path of this.#digests.keys()) statSync(join(this.dir, path));
      this.#digests.set(lastFile, sha256(content));
      writeFileSync(join(this.dir, SEAL_FILE), formatSeal(this.#digests), { mode: 0o600 });
      writeWhole(join(this.dir, lastFile), content, { mode: 0o600, fsync: false });
    });
  }

  #keeping(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      const cause = codeOf(error) === "ENOENT" ? "some of it was deleted during the run" : messageOf(error);
      throw new Refusal(`cannot keep evidence in ${this.dir}: ${cause}; this run proves nothing`);
    }
  }
}

export function isOwnFolder(dir: string): boolean {
  return statSync(dir, { throwIfNoEntry: false })?.uid === process.getuid?.();
}

function makeRunsFolder(dir: string): void {
  // The default root is shared by every user of the machine, like the temp folder that holds it.
  if (!process.env.VERIFY_EVIDENCE_ROOT && !existsSync(dirname(dir)) && mkdirSync(dirname(dir), { recursive: true })) {
    chmodSync(dirname(dir), 0o1777);
  }
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!isOwnFolder(dir)) throw new Error("it belongs to another user");
}
