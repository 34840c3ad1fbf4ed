import { lstatSync, readdirSync } from "node:fs";
import type { Check, Ran } from "verify-ledger";

/** `says` has a part of each line of complaint, in order. The status is 1 unless given. */
export type Refuses = (
  text: string,
  command: () => Promise<Ran>,
  says: string | string[],
  status?: number,
) => Promise<boolean>;

/**
 * Claims that a command stops at its refusal: it complains of nothing else, and leaves no record, lock or change in
 * `state/`. What `watched` returns must stay the same too.
 */
export function cleanRefusals(check: Check, watched: () => unknown = () => null): Refuses {
  const everything = async () => ({ records: recordsOf(check), watched: await watched() });
  return async (text, command, says, status = 1) => {
    const [before, expected] = [await everything(), [says].flat()];
    const ran = await command();
    return await check
      .claim(text)
      .refused(ran, { status })
      .value(complaintsOf(ran, expected), "its complaints")
      .equals(expected)
      .value(everything, "the home")
      .equals(before);
  };
}

/** Firstmate's own errors, warnings and notices. One that holds the text expected in its place is cut down to that. */
export function complaintsOf({ stderr }: Ran, expected: string[] = []): string[] {
  const lines = stderr.split("\n").filter((line) => /^(error|warning|notice|NOTICE|REFUSED|batch|fm-send):/.test(line));
  return lines.map((line, index) => {
    const part = expected[index];
    return part && line.includes(part) ? part : line;
  });
}

/** The locks that commands have left in a state folder. */
export function locksIn({ list }: Check, folder = "state"): string[] {
  return list(folder).filter((name) => /.\.lock/.test(name));
}

/** Holds a lock in the name of a live process for as long as `work` takes. */
export async function whileLocked(check: Check, lock: string, work: () => Promise<unknown>): Promise<void> {
  const holder = check.using({ quiet: true }).start("sleep", "600");
  check.write(`${lock}/pid`, `${holder.pid}\n`);
  await work();
  await holder.stop();
  await check.must(check.using({ quiet: true }).run("rm", "-r", lock));
}

/** Without the note of when the watcher's absence was last announced, and the count of a remote home's transfers. */
function recordsOf({ path, read }: Check): string[] {
  return readdirSync(path("state"), { recursive: true, encoding: "utf8" })
    .filter((name) => !/^\.guard-|\.generation$/.test(name))
    .sort()
    .map((name) => (lstatSync(path("state", name)).isFile() ? `${name}: ${read(`state/${name}`)}` : name));
}
