import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { setUpForge } from "./support/forge.ts";
import { hurryWatcher, QUEUE, watch } from "./support/watcher.ts";

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-pr-check.sh",
      "bin/fm-pr-poll.sh",
      "bin/fm-pr-check-migrate.sh",
      "bin/fm-watch.sh",
    ],
  },
  async (check) => {
    const { bin, claim, read, root, write } = check;
    const crew = setUpCrew(check);
    const forge = setUpForge(check, await crew.project("demo", { mode: "direct-PR" }));
    const task = await crew.spawn({ mode: "direct-PR" });
    const head = await task.commit({ "greeting.txt": "ahoy\n" });
    const pull = await forge.open(task.worktree, `fm/${task.id}`);
    const [meta, poll] = [`state/${task.id}.meta`, `state/${task.id}.check.sh`];
    const record = (url: string, id = task.id) => bin("fm-pr-check.sh", id, url);
    const ask = () => bin("fm-pr-poll.sh", "--validated", "github", pull.url, "github.com", "acme/demo", "1");
    hurryWatcher(check);

    const invalid = { status: 2, says: "invalid PR check request" };
    await claim("a link that is not exactly a pull request's, and an unknown task, are refused", ["fm-pr-check"])
      .refused(await record(`${pull.url}/files`), invalid)
      .refused(await record(`${pull.url}\nyolo=on`), invalid)
      .refused(await record("https://github.com/acme/$(demo)/pull/1"), invalid)
      .refused(await record(pull.url, "nobody"), "task metadata is unavailable")
      .file(meta)
      .lacks(/^pr=/m)
      .file(poll)
      .absent();

    const armed = await claim(
      "a pull request is recorded with its latest commit, and a watch for its merge is set up",
      ["fm-pr-check"],
    )
      .succeeded(record(pull.url), `armed: ${poll}`)
      .file(meta)
      .contains(`\npr=${pull.url}\npr_head=${head}\n`)
      .file(`state/${task.id}.pr-poll`)
      .contains(pull.url)
      .file(poll)
      .equals(read(`${root}/bin/fm-pr-poll.sh`));
    if (!armed) return;

    const newer = await task.commit({ "greeting.txt": "ahoy there\n" });
    await task.worktree.git("push", "--quiet", "origin", "HEAD");
    await claim("recording it again after a push replaces the commit", ["fm-pr-check"])
      .succeeded(record(pull.url))
      .value(() => read(meta).match(/^pr(_head)?=.*$/gm), "the task's record")
      .equals([`pr=${pull.url}`, `pr_head=${newer}`]);

    // An older firstmate wrote each watch as a script of its own.
    for (const file of [poll, "state/gone.check.sh"]) write(file, 'touch "$FM_HOME/old-watch-ran"\n');
    await claim("watches of an older firstmate are rebuilt from the record or set aside, and never run", [
      "fm-pr-check-migrate",
    ])
      .succeeded(bin("fm-pr-check-migrate.sh"), "canonical polls rebuilt", "quarantined polls remain unarmed")
      .file(poll)
      .equals(read(`${root}/bin/fm-pr-poll.sh`))
      .file("state/gone.check.sh")
      .absent()
      .file("state/.pr-check-migration.log")
      .contains(/^task gone: .*quarantined/m)
      .file("old-watch-ran")
      .absent();

    await claim("the poll asks the forge, and says nothing of an open pull request", ["fm-pr-poll"])
      .succeeded(ask())
      .equals("")
      .value(forge.calls, "the calls of the forge")
      .contains(`gh pr view ${pull.url} --json state`);

    await pull.merge();
    forge.setOffline(true);
    const offline = await ask();
    forge.setOffline(false);
    await claim("it reports a merge, but not while the forge cannot be reached", ["fm-pr-poll"])
      .succeeded(offline)
      .equals("")
      .succeeded(ask())
      .equals("merged\n");

    await claim("the merge wakes the first mate, and the watch is then taken down", ["fm-watch", "fm-pr-poll"])
      .succeeded(watch(check), `${poll}: merged`)
      .file(QUEUE)
      .contains(`${poll}: merged\n`)
      .file(poll)
      .absent()
      .file(meta)
      .contains(`pr=${pull.url}`);
  },
);
