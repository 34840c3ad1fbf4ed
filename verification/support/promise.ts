import { join } from "node:path";
import type { Check } from "verify-ledger";

export const PROMISE = "menu-reply";
export const REQUEST = "req-9";
export const WORK = "fix-menu";
/** What ties the promise to its work, in the words of `fm-public-followup.sh register`. */
export const BINDING = ["--relation", "rel-code", "--work-home", "main", "--work-id", WORK, "--generation", "1"];

const WEEK_MS = 7 * 24 * 3600 * 1000;

/** Puts a promised reply in a home's backlog and binds work to it, as the first mate does before registering it. */
export async function promiseReply(check: Check, home: string, workHome = "main"): Promise<void> {
  const time = (fromNow: number): string => new Date(Date.now() + fromNow).toISOString().replace(/\.\d+/, "");
  const json = (name: string, value: object): string => check.write(join(check.tmp, name), JSON.stringify(value));
  const request = json("request.json", {
    request_id: REQUEST,
    platform: "x",
    context_binding: { version: "ctx1", value: "ctx1_menu" },
    public_safe_summary: "correct the menu page",
    received_at: time(0),
    followup_expires_at: time(WEEK_MS),
    reservation_expires_at: time(WEEK_MS),
  });
  const expected = json("expected.json", {
    type: "pr-merged",
    project: "demo",
    required_deliverables: ["pr_url"],
    completion_policy: "all-required",
  });
  const relation = json("relation.json", {
    relation_id: "rel-code",
    work_ref: { home_id: workHome, task_id: WORK },
    role: "fulfills",
    required: true,
    generation: 1,
  });
  const backlog = (verb: string, ...args: string[]) =>
    check.must(check.using({ cwd: home }).run("tasks-axi", "public-followup", verb, PROMISE, ...args));
  const files = ["--request-context-file", request, "--expected-final-file", expected];
  await backlog("add", ...files, "--purpose", "promised-final", "--expires-at", time(WEEK_MS));
  await backlog("bind-work", "--relation-file", relation);
}
