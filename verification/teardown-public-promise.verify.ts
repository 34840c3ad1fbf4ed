import { rmSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { recordText, setUpFleet } from "./support/finished.ts";
import { BINDING, PROMISE, promiseReply, WORK } from "./support/promise.ts";
import { pair, startRelay, TOKEN } from "./support/relay.ts";
import { BACKLOG, REGISTRY } from "./support/secondmate.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";

const UNRESOLVED = "cannot resolve the primary home for marked secondmate menus";
const owed = (workHome: string) => [
  `task ${WORK} still owes a public reply`,
  `public commitment ${PROMISE} is still pending-work for ${workHome}/${WORK}`,
  "Deliver it with",
];

export default feature(
  { needs: ["git", "tmux", "lsof", "jq", "tasks-axi", "bin/fm-teardown.sh", "bin/fm-public-followup.sh"] },
  async (check) => {
    const { bin, must, path, write } = check;
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const project = await fleet.crew.project();
    await startRelay(check);
    pair(check);
    const promise = async (workHome: string) => {
      for (const record of [BACKLOG, "state/public-followup"]) rmSync(path(record), { recursive: true, force: true });
      await promiseReply(check, check.home, workHome);
      const binding = BINDING.map((word) => (word === "main" ? workHome : word));
      await must(bin("fm-public-followup.sh", "register", PROMISE, ...binding));
    };

    await promise("main");
    const own = await fleet.task(WORK, project);
    await refuses("a task is kept while a public reply about it is owed", WORK, owed("main"));
    await removes("--force removes it, and the promise stays on record", own, FORCE);

    await promise("secondmate:menus");
    const mate = await fleet.mate("menus");
    const { home } = mate;
    const from = (env: Record<string, string> = {}) => ({ via: check.using({ env: { FM_HOME: home, ...env } }) });
    const startedBy = (primary: string) => from({ FM_PUBLIC_FOLLOWUP_PRIMARY_HOME: primary });
    const parentFile = join(home, ".fm-secondmate-parent");
    const parent = (fields: Record<string, string>, more = "") =>
      write(parentFile, recordText({ schema: "fm-secondmate-parent.v1", ...fields }) + more);
    const local = { route: "local", parent_home: check.home };
    const task = await fleet.task(WORK, project, {}, { home, at: join(check.userHome, ".treehouse/pool/2/demo") });
    const delegated = owed("secondmate:menus");

    parent(local);
    await refuses("a second mate keeps its task for the first mate's promise", WORK, delegated, from());
    await refuses("it refuses when its session names another parent", WORK, UNRESOLVED, startedBy(fleet.yard));
    for (const [what, changes] of Object.entries({
      "as a ship task": { kind: "ship" },
      elsewhere: { home: fleet.yard },
    })) {
      mate.record(changes);
      await refuses(`and when the parent has it on record ${what}`, WORK, UNRESOLVED, from());
    }
    mate.record();
    write(REGISTRY, "");
    await refuses("and when the parent has no route to it", WORK, UNRESOLVED, from());
    write(REGISTRY, mate.route);
    for (const [what, fields, more] of [
      ["has two routes", local, "route=remote\n"],
      ["is of a later version", { ...local, schema: "fm-secondmate-parent.v2" }, ""],
      ["is remote and names a local home", { ...local, route: "remote" }, ""],
    ] as const) {
      parent(fields, more);
      await refuses(`and when its record of the parent ${what}`, WORK, UNRESOLVED, from());
    }

    rmSync(parentFile);
    await refuses("an older home learns its parent from its session", WORK, delegated, startedBy(check.home));
    pair(check, home);
    await refuses("an older home with a token and no parent refuses", WORK, UNRESOLVED, from());
    parent({ route: "remote", parent_host: "laptop" });
    await refuses("so does a remote home with a token of its own", WORK, UNRESOLVED, from());
    rmSync(join(home, ".env"));
    await removes(
      "a remote home has no part in a promise, whatever its login exports",
      task,
      from({ FMX_PAIRING_TOKEN: TOKEN }),
    );

    parent(local);
    const unrelated = await fleet.task("wine", project, {}, { home });
    await removes("work that nothing was promised about is cleaned up", unrelated, startedBy(check.home));
    rmSync(parentFile);
    await removes(
      "so is work in an older home that has no relay",
      await fleet.task("tea", project, {}, { home }),
      from(),
    );
  },
);
