import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { feature } from "verify-ledger";
import { awaitReply, farMate } from "./support/far-mate.ts";
import { routeTo, setUpFleet } from "./support/finished.ts";
import { PENDING } from "./support/pending-replies.ts";
import { CONTROL, scriptedHost } from "./support/scripted-host.ts";
import { REGISTRY } from "./support/secondmate.ts";
import { installStandIn } from "./support/stand-in.ts";
import { type Expected, FORCE, teardownClaims } from "./support/teardown.ts";

const OUTBOX = "data/handoff/far.outbox.md";
const LISTENER = "state/procevent/remote-reply-far.source";
const CHANGED = "remote home retired but local recovery paths changed";

export default feature(
  { needs: ["git", "tmux", "bin/fm-teardown.sh", "bin/fm-on.sh", "bin/fm-procevent-remote-reply.sh"] },
  async (check) => {
    const { path, write } = check;
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const via = await scriptedHost(check);
    const { answer, takeRequests } = via;
    const [far, farther] = [farMate(check, "far"), farMate(check, "farther")];
    const registry = far.route + farther.route;
    const remove = (file: string) => rmSync(path(file), { recursive: true });
    const keeps = (text: string, says: string, expected: Expected & { status?: number } = {}) =>
      refuses(text, far.id, says, { via, ...expected })
        .value(takeRequests, "the requests to the host")
        .equals([]);

    write(REGISTRY, farther.route);
    await keeps("a remote mate with no route is kept", "route is missing or ambiguous", FORCE);
    write(REGISTRY, routeTo(far.id, `home: ${fleet.yard}`));
    await keeps("so is one whose route is local", "route is not remote", FORCE);
    write(REGISTRY, registry);
    for (const [what, changes, says] of [
      ["is that of a ship task", { kind: "ship" }, "valid only for a secondmate"],
      ["names no home", { home: undefined }, "metadata is incomplete"],
      ["names another host", { remote_host: "laptop" }, "does not match its registry route"],
      ["names another firstmate", { remote_root: "/srv/older" }, "does not match its registry route"],
      ["names another mate's home", { home: "/srv/farther" }, "does not match its registry route"],
    ] as const) {
      far.record(changes);
      await keeps(`so is one whose record ${what}`, says, FORCE);
    }
    far.record();
    await keeps("a mistyped --force is refused", "invalid teardown option: --froce", { flags: ["--froce"], status: 2 });

    const notes = write(join(fleet.yard, "documents/notes.md"), "task_id=far\n");
    for (const [link, target, says] of [
      [dirname(OUTBOX), dirname(notes), "handoff recovery directory is unsafe"],
      [OUTBOX, notes, "backlog outbox is unsafe"],
      [PENDING, dirname(notes), "pending-replies recovery directory is unsafe"],
      [`${PENDING}/link`, notes, "contains an unsafe recovery entry"],
    ] as const) {
      mkdirSync(dirname(path(link)), { recursive: true });
      symlinkSync(target, path(link));
      await keeps(`even --force does not follow a link at ${link}`, says, FORCE);
      remove(link);
    }

    write(OUTBOX, "- [ ] prices - Check the prices\n");
    await keeps("work that has not reached it keeps it", "still has a pending backlog outbox");
    remove(OUTBOX);
    const othersRequest = awaitReply(check, "1", farther.id, "awaiting_report");
    awaitReply(check, "2", far.id, "awaiting_report");
    await keeps("so does a request that it has not answered", "still has an unresolved routed reply");
    const answered = awaitReply(check, "2", far.id, "resolved");
    const capture = (id: string) =>
      ["result", "adapter"].map((kind) =>
        write(`state/procevent-inbox/remote-reply-${id}.1.${kind}`, "remote-reply\n"),
      );
    const unread = capture(far.id);
    await keeps("so does a reply that nobody has read", "still has an unhandled captured reply");
    unread.forEach(remove);

    answer(CONTROL, 1, "REFUSED: it still has work");
    await refuses("the host's refusal is passed on, and its replies are listened for", far.id, "it still has work", {
      via,
      added: [LISTENER],
    })
      .value(takeRequests, "the requests to the host")
      .equals([[CONTROL, "retire", "far"]]);
    answer(CONTROL, 255);
    const unknown = { via, status: 255, gone: [LISTENER] };
    await refuses("a lost connection keeps the route and the record", far.id, "completion is unknown", unknown);
    check.standIn("ssh", `echo "- [ ] late" >"$FM_HOME/${OUTBOX}"`);
    const late = ["backlog outbox changed during retirement", CHANGED];
    await refuses("work that is handed over meanwhile stays, with the route", far.id, late, { via, added: [OUTBOX] });
    remove(OUTBOX);
    check.standIn("ssh", `rmdir "$FM_HOME/${dirname(OUTBOX)}"`);
    const moved = ["handoff recovery directory changed during retirement", CHANGED];
    await refuses("the route also stays when the outbox's folder vanishes meanwhile", far.id, moved, { via });

    installStandIn(check, "ssh", "scripted-ssh");
    answer(CONTROL, 0);
    await removes("once the host confirms, its route and records go, and the other mate's stay", far, {
      via,
      gone: [answered],
      changed: [REGISTRY],
      prints: ["complete (remote buildbox:/srv/far)"],
    })
      .file(REGISTRY)
      .equals(farther.route);

    takeRequests();
    const owed = [othersRequest, write("data/handoff/farther.outbox.md", "- [ ] wines\n"), ...capture(farther.id)];
    await removes("--force reaches the host, and discards what was owed", farther, {
      ...FORCE,
      via,
      gone: owed,
      changed: [REGISTRY],
    })
      .value(takeRequests, "the requests to the host")
      .equals([[CONTROL, "retire", "farther", "--force"]]);
  },
);
