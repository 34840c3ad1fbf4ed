import { chmodSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { feature } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { CHARTER, REGISTRY } from "./support/secondmate.ts";
import { armWatch, sweepAtEnd } from "./support/sources.ts";
import { POOL_IS_DOWN, scriptTreehouse, teardownClaims } from "./support/teardown.ts";

const SOURCE = "state/procevent/when-ci.source";

export default feature(
  {
    needs: [
      ...["git", "tmux", "perl", "ps"],
      ...["bin/fm-teardown.sh", "bin/fm-home-seed.sh", "bin/fm-procevent.sh", "bin/fm-procevent-when.sh"],
    ],
  },
  async (check) => {
    const { exists, list, must, read, waitFor, write } = check;
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const beforeReturns = scriptTreehouse(check);
    const via = check.using({ root: await check.privateCopy() });
    const claims = join(check.userHome, ".local/state/firstmate/procevent-claims");
    const looked = join(check.tmp, "looked");
    const seedWithWatch = async (id: string, where: string) => {
      const seeded = await must(via.using({ env: CHARTER }).bin("fm-home-seed.sh", id, where, "--no-projects"));
      const mate = await fleet.mate(id, { at: /^home=(.*)$/m.exec(seeded.stdout)?.[1] ?? "" });
      const inHome = via.using({ env: { FM_HOME: mate.home } });
      sweepAtEnd(check, inHome);
      await must(armWatch(inHome, "ci", ["sh", "-c", 'touch "$0"; exit 1', looked], ["true"], "--interval", "600"));
      return mate;
    };

    const plain = await seedWithWatch("wines", join(fleet.yard, "wines"));
    const sweeper = join(plain.home, "bin/fm-procevent.sh");
    chmodSync(sweeper, 0o644);
    await refuses("a home that cannot end its watches is kept", plain.id, "no sweep-capable bin/fm-procevent.sh", {
      via,
    });
    chmodSync(sweeper, 0o755);
    const stray = write(join(plain.home, "state/procevent/lost.runner"), "1\n");
    const unsafe = ["sweep preflight failed", "process-event cleanup cannot safely proceed"];
    await refuses("so is one with a runner that belongs to no watch", plain.id, unsafe, { via });
    rmSync(stray);
    await removes("a home goes with its watch, and no backup is left beside it", plain, {
      via,
      changed: [REGISTRY],
      prints: ["swept: attempted=1"],
    });

    const leased = await seedWithWatch("menus", "-");
    const source = join(leased.home, SOURCE);
    const watch = read(source);
    const state = join(leased.home, "state");
    beforeReturns(POOL_IS_DOWN);
    const failed = ["the pool is down", "lease may still be held"];
    const restored = await refuses(
      "a failed return keeps the lease and the route, and puts the watch back",
      leased.id,
      failed,
      {
        via,
        closes: [leased.id],
        apartFrom: [state],
        prints: ["swept: attempted=1"],
      },
    )
      .file(source)
      .equals(watch);
    if (!restored) return;
    await waitFor("the restored watch to look", () => exists(looked), 60);

    const lease = join(dirname(leased.home), ".holder");
    const records = { ...leased, leaves: [leased.meta, "state/menus.status", lease] };
    // firstmate cannot identify a runner that it has ended and nothing has yet reaped, and then asks for a retry.
    const bin: typeof via.bin = async (...args) => {
      const ran = await via.bin(...args);
      return ran.stderr.includes("cannot confirm runner identity") ? via.bin(...args) : ran;
    };
    await removes("a second try ends the running watch and frees the slot, which stays in the pool", records, {
      via: { ...via, bin },
      changed: [REGISTRY],
      apartFrom: [leased.home],
    })
      .value(
        () => [...list(dirname(source)), ...list(claims)].filter((name) => !name.includes(".lock")),
        "the watches and claims",
      )
      .equals([])
      .file(join(leased.home, "AGENTS.md"))
      .exists()
      .file(REGISTRY)
      .equals("");
  },
);
