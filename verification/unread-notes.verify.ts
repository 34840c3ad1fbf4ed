import { renameSync, rmSync, symlinkSync } from "node:fs";
import { feature } from "verify-ledger";
import { debris } from "./support/watch-rounds.ts";
import { report } from "./support/watcher.ts";

const HEADING = "UNREAD STATUS (new since last drain, not re-printed after this presentation):";
const READ_SO_FAR = "state/.status-presentation-cursor";

export default feature({ needs: ["perl", "bin/fm-wake-drain.sh"], proves: ["fm-wake-drain"] }, async (check) => {
  const { bin, claim, path, read, write } = check;
  const shows = (text: string, ...lines: string[]) =>
    claim(text)
      .succeeded(bin("fm-wake-drain.sh"))
      .equals(lines.length > 0 ? `${[HEADING, ...lines].join("\n")}\n` : "")
      .value(() => debris(check), "what it left lying")
      .equals([]);

  const reply = "resolved [key=pending-reply-ab12]: pending-reply-resolved: it answered";
  report(check, "docs", "note: the answer is 42", "working: next chapter", "note: café is spelt so");
  report(check, "site", reply, "resolved [key=colour]: red", "resolved [key=pending-reply-cd34]: a worker's own words");
  symlinkSync(write("elsewhere.txt", "note: not a report of this home\n"), path("state/linked.status"));
  const shown = await shows(
    "a drain shows every note and every settled request, however they are buried, and nothing else",
    "docs note: the answer is 42",
    "docs note: café is spelt so",
    `site ${reply}`,
  );
  if (!shown) return;

  report(check, "docs", "note: one more thing");
  await shows("the next drain shows only what is new", "docs note: one more thing");

  renameSync(write("new.status", `note: a new log\n${"working: on and on\n".repeat(12)}`), path("state/site.status"));
  write("state/docs.status", "note: cut short\n");
  await shows(
    "a log that was cut short or replaced is read from its start",
    "docs note: cut short",
    "site note: a new log",
  );

  const sound = read(READ_SO_FAR);
  report(check, "docs", "note: written meanwhile");
  write(READ_SO_FAR, "docs\tgarbled\n");
  await shows("while the record of what was read is damaged, nothing is shown or marked as read")
    .file(READ_SO_FAR)
    .equals("docs\tgarbled\n");
  write(READ_SO_FAR, sound);
  await shows("so the note is still there once the record is mended", "docs note: written meanwhile");

  rmSync(path(READ_SO_FAR));
  report(check, "site", "note: after the update");
  await shows(
    "a home from before that record goes on from where the list of decisions had read to",
    "site note: after the update",
  );
});
