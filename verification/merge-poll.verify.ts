import { feature } from "verify-ledger";
import { hurryWatcher, QUEUE, watch } from "./support/watcher.ts";

const HOST = "gitlab.example";
const github = (path: string, number = "7", host = "github.com") =>
  ["github", `https://github.com/${path}/pull/${number}`, host, path, number] as const;
const gitlab = (path: string, host = HOST) =>
  ["gitlab", `https://${host}/${path}/-/merge_requests/7`, host, path, "7"] as const;

const UNSOUND = [
  ...["0", "7x"].map((number) => github("acme/demo", number)),
  github("acme/demo", "7", HOST),
  ...["/demo", "-acme/demo", `${"a".repeat(40)}/demo`, "acme/", "acme/..", `acme/${"d".repeat(101)}`].map((path) =>
    github(path),
  ),
  ["github", github("acme/other")[1], "github.com", "acme/demo", "7"],
  ...["", "github.com", "a..example", "a".repeat(254)].map((host) => gitlab("acme/demo", host)),
  ...["demo", "acme/demo/", "acme/-/demo", "acme/demo.git", `acme/${"d".repeat(256)}`].map((path) => gitlab(path)),
  ...[`${"a/".repeat(20)}demo`, `${`${"a".repeat(250)}/`.repeat(5)}demo`].map((path) => gitlab(path)),
  ["gitlab", gitlab("acme/other")[1], HOST, "acme/demo", "7"],
  ["gitea", ...github("acme/demo").slice(1)],
  github("acme/demo").slice(0, 4),
];

export default feature(
  { needs: ["bin/fm-pr-poll.sh", "bin/fm-pr-check.sh", "bin/fm-pr-merge.sh", "bin/fm-watch.sh"] },
  async (check) => {
    const { bin, claim, must, path, read, run, standIn, write } = check;
    const rows = ["fm-pr-poll"];
    const poll = (record: readonly string[]) => bin("fm-pr-poll.sh", "--validated", ...record);
    const logs = 'echo "$(basename "$0") $*" >>"$FM_HOME/calls"';
    standIn("gh", `${logs}; echo MERGED`);
    standIn("gh-axi", logs);
    standIn(
      "glab",
      `${logs}; printf 'title:\\tmerged\\nstate:\\t%s\\n' "$(cat "$FM_HOME/mr")"; [ ! -e "$FM_HOME/down" ]`,
    );
    const request = gitlab("acme/tools/demo");
    const url = request[1];
    hurryWatcher(check);
    write("calls", "");
    write("mr", "merged");

    const answers = new Set<string>();
    for (const record of UNSOUND) answers.add(await poll(record).then(({ status, output }) => `${status}${output}`));
    await claim("a record that is not exactly one request's gets silence, and no forge is asked", rows)
      .value([...answers], "each status and output")
      .equals(["0"])
      .file("calls")
      .equals("")
      .succeeded(await bin("fm-pr-poll.sh"))
      .equals("");

    await claim("a sound record is looked up on its own forge", rows)
      .succeeded(await poll(github("acme/demo")))
      .equals("merged\n")
      .succeeded(await poll(request))
      .equals("merged\n")
      .file("calls")
      .equals(
        `gh pr view ${github("acme/demo")[1]} --json state -q .state\nglab mr view 7 -R https://${HOST}/acme/tools/demo\n`,
      );

    write("down", "");
    const failed = await poll(request);
    await must(run("rm", path("down")));
    write("mr", "closed");
    await claim("neither a failed lookup nor a closed request is taken for a merge", rows)
      .succeeded(failed)
      .equals("")
      .succeeded(poll(request))
      .equals("");

    write("state/greet.meta", "kind=ship\nmode=direct-PR\n");
    const invalid = { status: 2, says: "invalid PR merge request" };
    await claim("firstmate does not merge on GitLab, nor without a link", ["fm-pr-merge"])
      .refused(await bin("fm-pr-merge.sh", "greet", url), invalid)
      .refused(await bin("fm-pr-merge.sh", "greet"), invalid)
      .file("calls")
      .lacks("gh-axi");

    await must(bin("fm-pr-check.sh", "greet", url));
    write("mr", "merged");
    const [armed, sidecar] = [path("state/greet.check.sh"), read("state/greet.pr-poll")];
    const byHand = (record: string) => {
      write("copy.pr-poll", record);
      return run("bash", write("copy.check.sh", read(armed)));
    };
    await claim("run by itself, the armed watch reads the record beside it, and only a whole one")
      .succeeded(await byHand(sidecar))
      .equals("merged\n")
      .succeeded(await byHand(`${sidecar}more\n`))
      .equals("")
      .succeeded(await byHand(sidecar.trimEnd()))
      .equals("");

    await claim("a merge on GitLab wakes the first mate, and its watch is taken down", ["fm-watch", ...rows])
      .succeeded(watch(check))
      .equals(`check: ${armed}: merged\n`)
      .file(QUEUE)
      .contains(`${armed}: merged\n`)
      .value(() => check.list("state").filter((name) => name.startsWith("greet.")), "the task's files")
      .equals(["greet.meta"]);
  },
);
