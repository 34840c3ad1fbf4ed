import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FromWorker } from "../model/check.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { MARK_VARIABLE } from "../sandbox/leftovers.ts";
import { launch, type Running, sendSignal } from "../sandbox/process.ts";
import type { TempRoot } from "../sandbox/temp-root.ts";

export interface Worker {
  process: Running;
  /** Whoever is using the worker now. */
  listener?: { message(message: FromWorker): void; output(data: Buffer): void; exit(): void };
}

/** Node processes for TypeScript checks. Starting one costs more than most checks, so they are used again. */
export class WorkerPool {
  readonly #idle: Worker[] = [];
  readonly #alive = new Set<Worker>();

  constructor(private readonly temp: TempRoot) {}

  take({ fresh }: { fresh: boolean }): Worker {
    const worker = fresh ? undefined : this.#idle.pop();
    if (!worker) return this.#start();
    return this.#alive.has(worker) ? worker : this.take({ fresh });
  }

  giveBack(worker: Worker): void {
    worker.listener = undefined;
    this.#idle.push(worker);
  }

  async discard(worker: Worker): Promise<void> {
    worker.listener = undefined;
    const pid = worker.process.child?.pid;
    if (pid && this.#alive.has(worker)) sendSignal(-pid, "SIGKILL");
    await worker.process.exit;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#alive].map((worker) => this.discard(worker)));
  }

  #start(): Worker {
    const running = launch({
      argv: [process.execPath, "--enable-source-maps", "--no-deprecation", join(PACKAGE_ROOT, "dist/worker.js")],
      cwd: freshFolder(this.temp.dir, "worker"),
      // The caller's temp folder is for tsx's cache. Each check then gets an environment of its own.
      env: { TMPDIR: tmpdir(), [MARK_VARIABLE]: `${this.temp.mark}worker.` },
      ipc: true,
      onStdout: (data) => worker.listener?.output(data),
    });
    const worker: Worker = { process: running };
    this.#alive.add(worker);
    running.child?.on("message", (message: FromWorker) => worker.listener?.message(message));
    void running.exit.then(() => {
      this.#alive.delete(worker);
      worker.listener?.exit();
    });
    return worker;
  }
}
