// The process that runs TypeScript checks, one after another. It is replaced after any trouble.
import { basename, delimiter } from "node:path";
import { memoryUsage } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import type { CheckEvent, Ending, FromWorker, ToWorker } from "../model/check.ts";
import { messageOf, unknownName } from "../model/refusal.ts";
import { findProgram, unmetNeed } from "../sandbox/needs.ts";
import { keepPipesIn } from "../sandbox/pipe.ts";
import { deferred } from "../sandbox/process.ts";
import { enableTypeScript, importAnew } from "../suite/typescript.ts";
import { callSiteOf } from "./call-site.ts";
import { ClaimBook } from "./claim-book.ts";
import { makeCheck, type OpenCheck, type Wiring } from "./context.ts";
import type { FeatureDefinition } from "./feature.ts";
import { listenToFileUse, watchFileUse } from "./file-use.ts";
import { watchForLeaks } from "./leaks.ts";
import { AssertionLost, CheckSkipped, CheckStopped } from "./stops.ts";

type Order = Extract<ToWorker, { type: "run" }>;

/** How long a check's timers and sockets may take to wind down after it has returned. */
const WIND_DOWN_MS = 2000;
/** Node never unloads a module, and each check has its own. */
const MOST_MEMORY_BYTES = 250 * 1024 * 1024;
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
    if (event.type === "claim" && !event.ok) claims.hasFailure = true;
    if (!isOver) send(event);
  };
  listenToFileUse((line) => {
    if (!line.includes(pipesDir)) emit({ type: "used", line });
  });
  const claims = new ClaimBook(order.file, order.configDir, emit);
  console.assert = (held: unknown): void => {
    if (!held)
      claims.lose(
        new AssertionLost("console.assert missed, and it only prints", "make it a claim"),
        callSiteOf(new Error()),
      );
  };
  const endingOf = (error: unknown): Ending => {
    if (!(error instanceof AssertionLost)) return endingBy(error);
    claims.lose(error, callSiteOf(error));
    return { kind: "completed" };
  };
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

  const driven = await guarded(drive(order, { emit, claims }, state));
  const cleaned = await guarded(Promise.resolve(state.open?.cleanUp()).then(() => undefined));
  // A late error still belongs to this check, so it is over only once nothing of it is pending.
  const late = await Promise.race([crashed.promise, untilIdle(), sleep(WIND_DOWN_MS, "busy" as const, { ref: false })]);
  const isQuiet = late !== "busy";
  const settled = await guarded(settleLate(state.open));
  if (!isQuiet) emit({ type: "warning", text: "it left a timer, a socket or a child process open" });
  if (isQuiet && driven?.kind === "completed") claims.warnOfUnreached();
  claims.close(!isQuiet && driven?.kind === "completed" && process.getActiveResourcesInfo().includes("Timeout"));
  isOver = true;
  listenToFileUse(undefined);
  current = undefined;
  process.chdir(pipesDir);
  process.channel?.ref();
  const ending =
    [driven, cleaned, (isQuiet && late) || undefined, settled].find((end) => end?.kind === "faulted") ??
    driven ??
    STUCK;
  const reusable = !hasLeaked() && isQuiet && ending.kind !== "faulted" && memoryUsage.rss() < MOST_MEMORY_BYTES;
  send({ type: "done", ending, reusable });
}

async function describe(order: Extract<ToWorker, { type: "describe" }>): Promise<void> {
  await typeScriptReady;
  enter(order);
  // What keeps a check from loading is reported when it runs.
  const loaded = await importAnew(order.file).catch(() => undefined);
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

async function drive(
  order: Order,
  { emit, claims }: Pick<Wiring, "emit" | "claims">,
  state: { open?: OpenCheck },
): Promise<Ending> {
  const { paths, commands, scripts, isVerbose } = order;
  const { options, drive: body } = ((await importAnew(order.file)) ?? {}) as Partial<FeatureDefinition>;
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

  state.open = makeCheck({ paths, commands, scripts, isVerbose, proves: options.proves ?? [], claims, emit, ask });
  const { check } = state.open;
  try {
    const answer = await claims.whileAwaited(() => body(check));
    if (answer === false && !claims.hasFailure)
      throw new AssertionLost("the check returned false, and nothing reads that", "make it a claim");
  } catch (error) {
    // Before the claim that it cut short is found unjudged, which would hide the cause.
    if (!(error instanceof AssertionLost)) throw error;
    claims.lose(error, callSiteOf(error));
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

function endingBy(error: unknown): Ending {
  if (error instanceof CheckSkipped) return { kind: "skipped", skip: { cause: "check", reason: error.message } };
  const site = error instanceof Error ? callSiteOf(error) : undefined;
  const reason = `${error instanceof CheckStopped ? "" : "it threw: "}${messageOf(error)}`;
  return { kind: "faulted", reason: site ? `${reason}\nat ${basename(site.file)}:${site.line}` : reason };
}
