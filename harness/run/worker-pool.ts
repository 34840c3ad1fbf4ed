import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FromWorker } from "../model/check.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { freshFolder } from "../sandbox/folders.ts";
import type { Lane } from "../sandbox/lane.ts";
import { MARK_VARIABLE } from "../sandbox/leftovers.ts";
import { launch, type Running } from "../sandbox/process.ts";
import type { TempRoot } from "../sandbox/temp-root.ts";

export interface Worker {
  process: Running;
  /** A confined worker can serve only the lane that it was started in. */
  lane?: Lane;
  /** Whoever is using the worker now. */
  listener?: { message(message: FromWorker): void; output(data: Buffer): void; exit(): void };
}

/** Node processes for TypeScript checks. Starting one costs more than most checks, so they are used again. */
export class WorkerPool {
  readonly #idle: Worker[] = [];
  readonly #alive = new Set<Worker>();

  constructor(private readonly temp: TempRoot) {}

  take({ fresh, lane }: { fresh: boolean; lane: Lane | undefined }): Worker {
    const at = fresh ? -1 : this.#idle.findLastIndex((idle) => idle.lane === lane && this.#alive.has(idle));
    return (at >= 0 && this.#idle.splice(at, 1)[0]) || this.#start(lane);
  }

  giveBack(worker: Worker): void {
    worker.listener = undefined;
    this.#idle.push(worker);
  }

  async discard(worker: Worker): Promise<void> {
    worker.listener = undefined;
    worker.process.kill();
    await worker.process.exit;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#alive].map((worker) => this.discard(worker)));
  }

  #start(lane: Lane | undefined): Worker {
    const running = launch({
      argv: [process.execPath, "--enable-source-maps", "--no-deprecation", join(PACKAGE_ROOT, "dist/worker.js")],
      cwd: freshFolder((lane ?? this.temp).dir, "worker"),
      confinement: lane,
      // The caller's temp folder is for tsx's cache. Each check then gets an environment of its own.
      env: { TMPDIR: tmpdir(), [MARK_VARIABLE]: `${this.temp.mark}worker.` },
      ipc: true,
      onStdout: (data) => worker.listener?.output(data),
    });
    const worker: Worker = { process: running, lane };
    this.#alive.add(worker);
    running.child?.on("message", (message: FromWorker) => worker.listener?.message(message));
    void running.exit.then(() => {
      this.#alive.delete(worker);
      worker.listener?.exit();
    });
    return worker;
  }
}
