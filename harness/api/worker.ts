// The process that runs TypeScript checks, one after another. It is replaced after any trouble.
import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CheckEvent, Ending, FromWorker, ToWorker } from "../model/check.ts";
import { messageOf, unknownName } from "../model/refusal.ts";
import { findProgram, unmetNeed } from "../sandbox/needs.ts";
import { keepPipesIn } from "../sandbox/pipe.ts";
import { deferred } from "../sandbox/process.ts";
import { enableTypeScript, importDefault } from "../suite/typescript.ts";
import { makeCheck, type OpenCheck } from "./context.ts";
import type { FeatureDefinition } from "./feature.ts";
import { listenToFileUse, watchFileUse } from "./file-use.ts";
import { watchForLeaks } from "./leaks.ts";
import { CheckSkipped, CheckStopped } from "./stops.ts";

type Order = Extract<ToWorker, { type: "run" }>;

/** How long a check's timers and sockets may take to wind down after it has returned. */
const WIND_DOWN_MS = 2000;
const OPTIONS = ["needs", "proves", "timeoutSec", "session", "uses", "reuse"];
const STUCK: Ending = { kind: "faulted", reason: "it waits for something that can never happen" };

const send = (message: FromWorker): void => void process.send?.(message);
const asked = new Map<number, (answer: Extract<ToWorker, { type: "answer" }>) => void>();
const pipesDir = process.cwd();
let questions = 0;
let current: { crash(error: unknown): void; idle(): void; open?: OpenCheck } | undefined;

keepPipesIn(pipesDir);
watchFileUse();
// Before the first check changes the environment, so that tsx keeps its cache where it lasts.
const typeScriptReady = enableTypeScript();

process.on("message", (message: ToWorker) => {
  if (message.type === "answer") asked.get(message.id)?.(message);
  else if (message.type === "describe") void describe(message);
  else void serve(message);
});
process.on("uncaughtException", (error) => (current ? current.crash(error) : process.exit(1)));
process.on("beforeExit", () => current?.idle());
process.on("disconnect", () => process.exit(1));
process.on("SIGTERM", () => void Promise.resolve(current?.open?.cleanUp()).finally(() => process.exit(143)));

async function serve(order: Order): Promise<void> {
  await typeScriptReady;
  const hasLeaked = watchForLeaks();
  const crashed = deferred<Ending>();
  let idle = deferred<void>();
  let isOver = false;
  const told = new Set<string>();
  const emit = (event: CheckEvent): void => {
    // A probe that is polled says the same thousands of times.
    if (event.type === "used" && told.size === told.add(event.line).size) return;
    if (!isOver) send(event);
  };
  listenToFileUse((line) => {
    if (!line.includes(pipesDir)) emit({ type: "used", line });
  });
  const state: typeof current = { crash: (error) => crashed.resolve(endingOf(error)), idle: () => idle.resolve() };
  current = state;
  enter(order);
  // With the channel unreferenced, Node tells us when nothing is left that could wake the check.
  process.channel?.unref();
  const untilIdle = (): Promise<void> => {
    idle = deferred();
    // One more turn of the loop, or Node would leave without telling us again.
    setImmediate(() => {});
    return idle.promise;
  };
  const guarded = (work: Promise<Ending | undefined>): Promise<Ending | undefined> =>
    Promise.race([work.catch(endingOf), crashed.promise, untilIdle().then(() => STUCK)]);

  const driven = await guarded(drive(order, emit, state));
  const cleaned = await guarded(Promise.resolve(state.open?.cleanUp()).then(() => undefined));
  // A late error still belongs to this check, so it is over only once nothing of it is pending.
  const late = await Promise.race([crashed.promise, untilIdle(), sleep(WIND_DOWN_MS, "busy" as const, { ref: false })]);
  const isQuiet = late !== "busy";
  const settled = await guarded(settleLate(state.open));
  if (!isQuiet) emit({ type: "warning", text: "it left a timer, a socket or a child process open" });
  isOver = true;
  listenToFileUse(undefined);
  current = undefined;
  process.chdir(pipesDir);
  process.channel?.ref();
  const ending =
    [driven, cleaned, (isQuiet && late) || undefined, settled].find((end) => end?.kind === "faulted") ??
    driven ??
    STUCK;
  send({ type: "done", ending, reusable: !hasLeaked() && isQuiet && ending.kind !== "faulted" });
}

async function describe(order: Extract<ToWorker, { type: "describe" }>): Promise<void> {
  await typeScriptReady;
  enter(order);
  // What keeps a check from loading is reported when it runs.
  const loaded = await importDefault(order.file).catch(() => undefined);
  const {
    needs = [],
    proves = [],
    uses = [],
    reuse,
  } = (loaded as Partial<FeatureDefinition> | undefined)?.options ?? {};
  const areLists = [needs, proves, uses].every(isListOfTexts);
  send({ type: "options", options: loaded && areLists ? { needs, proves, uses, reuse } : undefined });
}

function isListOfTexts(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

/** Claims can also come from a deferred step, or from work that the check did not await. */
async function settleLate(open: OpenCheck | undefined): Promise<undefined> {
  await open?.settle();
  if (process.exitCode) throw new CheckStopped(`it set the exit status ${process.exitCode}`);
}

function enter({ paths }: Pick<Order, "paths">): void {
  for (const name of Object.keys(process.env)) if (!(name in paths.env)) delete process.env[name];
  Object.assign(process.env, paths.env);
  process.chdir(paths.home);
}

async function drive(order: Order, emit: (event: CheckEvent) => void, state: { open?: OpenCheck }): Promise<Ending> {
  const { paths, commands } = order;
  const { options, drive: body } = ((await importDefault(order.file)) ?? {}) as Partial<FeatureDefinition>;
  if (!options || typeof body !== "function")
    throw new CheckStopped("its default export must be feature(options, async (check) => ...)");
  const stranger = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (stranger) throw new CheckStopped(unknownName("option", stranger, OPTIONS));
  if (!isListOfTexts(options.uses ?? [])) throw new CheckStopped('write `uses` as a list of globs, such as [".env"]');
  if (typeof (options.reuse ?? true) !== "boolean") throw new CheckStopped("write `reuse` as true or false");
  if (options.timeoutSec !== order.timeoutSec)
    throw new CheckStopped("write `timeoutSec` as a plain number above 0 in the call of feature()");
  if (Boolean(options.session) !== order.session)
    throw new CheckStopped("write `session: true` as a literal in the call of feature()");
  const path = (paths.env.PATH ?? "").split(delimiter).slice(1).join(delimiter);
  const skip = unmetNeed(options.needs ?? [], paths.root, (name) => findProgram(name, path) !== undefined);
  if (skip) return { kind: "skipped", skip };

  state.open = makeCheck({ paths, commands, proves: options.proves ?? [], emit, ask });
  try {
    await body(state.open.check);
  } finally {
    await state.open.settle();
  }
  return { kind: "completed" };
}

function ask(request: unknown): Promise<unknown> {
  const id = ++questions;
  process.channel?.ref();
  send({ type: "ask", id, request });
  return new Promise((resolve, reject) => {
    asked.set(id, ({ value, error }) => {
      asked.delete(id);
      if (asked.size === 0) process.channel?.unref();
      if (error === undefined) resolve(value);
      else reject(new CheckStopped(error));
    });
  });
}

function endingOf(error: unknown): Ending {
  if (error instanceof CheckSkipped) return { kind: "skipped", skip: { cause: "check", reason: error.message } };
  const paths =
    error instanceof Error
      ? /\/([^/\n]+\.[cm]?ts:\d+)/.exec(error.stack?.slice(String(error).length) ?? "")?.[1]
      : undefined;
  const reason = `${error instanceof CheckStopped ? "" : "it threw: "}${messageOf(error)}`;
  return { kind: "faulted", reason: paths ? `${reason}\nat ${paths}` : reason };
}
