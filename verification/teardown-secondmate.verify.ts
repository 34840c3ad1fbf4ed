import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { feature } from "verify-ledger";
import { routeTo, setUpFleet } from "./support/finished.ts";
import { REGISTRY } from "./support/secondmate.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-teardown.sh"] }, async (check) => {
  const { home, path, read, write } = check;
  const fleet = await setUpFleet(check);
  const { refuses, removes } = teardownClaims(check, fleet);
  const mate = await fleet.mate("menus");
  const other = await fleet.mate("menus-2");
  const { id } = mate;
  const registry = read(REGISTRY);

  // A private copy, so that a teardown without these guards could not remove the checkout.
  const code = await check.privateCopy();
  const forced = { ...FORCE, via: check.using({ root: code }) };
  const documents = dirname(write(join(fleet.yard, "documents/taxes.txt"), "the captain's own\n"));
  symlinkSync(home, join(fleet.yard, "shortcut"));
  for (const [what, target, says] of [
    ["the first mate's home", home, "is the active firstmate home"],
    ["a link to that home", join(fleet.yard, "shortcut"), "is the active firstmate home"],
    ["the folder above that home", dirname(home), "is an ancestor of the active firstmate home"],
    ["a folder in that home", path("data"), "is inside the active firstmate home"],
    ["firstmate itself", code, "is the firstmate repo"],
    ["the folder above firstmate", dirname(code), "is an ancestor of the firstmate repo"],
    ["a folder in firstmate", join(code, "docs"), "is inside the firstmate repo"],
    ["a folder that was never seeded", documents, "is not a seeded secondmate home"],
    ["another mate's home", other.home, "is marked for secondmate menus-2, expected menus"],
  ] as const) {
    mate.record({ home: target });
    await refuses(`even --force does not remove ${what}`, id, `${target} ${says}`, forced).file(target).exists();
  }
  mate.record();

  const inner = join(mate.home, "data/inner");
  for (const [what, text, says] of [
    ["has no route to it", other.route, "no registry binding for secondmate menus"],
    ["has it elsewhere", routeTo(id, `home: ${documents}`), `is registered at ${documents}, not ${mate.home}`],
    ["has it twice", registry + routeTo(id, `home: ${documents}`), "duplicate secondmate id assignment"],
    ["gives its home to another too", registry + routeTo("twin", `home: ${mate.home}`), "duplicate secondmate home"],
    [
      "has another home inside it",
      registry + routeTo("inner", `home: ${inner}`),
      "contains registered secondmate home;",
    ],
    ["has a line that cannot be read", `${registry}- wines, somewhere\n`, "malformed secondmate registry entry"],
    ["has a relative path", registry + routeTo("wines", "home: wines"), "unsafe non-absolute secondmate home"],
  ] as const) {
    write(REGISTRY, text);
    await refuses(`a second mate stays while the registry ${what}`, id, says, FORCE);
  }
  write(REGISTRY, registry);

  const link = (target: string) => (at: string) => symlinkSync(target, at);
  const file = (text: string) => (at: string) => write(at, text);
  const OUTSIDE = "resolves outside the secondmate home";
  for (const [what, name, make, says] of [
    ["keeps its projects elsewhere", "projects", link(documents), OUTSIDE],
    ["has a link to nowhere for its projects", "projects", link(join(fleet.yard, "lost")), OUTSIDE],
    ["has a file for its projects", "projects", file(""), "is not a directory"],
    ["lists a home inside itself", REGISTRY, file(routeTo("inner", `home: ${inner}`)), `home ${inner} for inner`],
    ["has a damaged registry", REGISTRY, file("- inner\n"), "malformed secondmate registry entry: - inner"],
  ] as const) {
    make(join(mate.home, name));
    await refuses(`a second mate stays while its home ${what}`, id, says, FORCE);
    rmSync(join(mate.home, name));
  }

  const work = write(join(mate.home, "state/prices.meta"), "kind=ship\n");
  await refuses("a second mate that still has a task is not retired", id, ["in-flight work in", "Found prices.meta"]);
  rmSync(work);
  mate.record({ home: undefined });
  await removes("an idle one goes with its home and its route, and is no item of the backlog", mate, {
    changed: [REGISTRY],
    lacks: ["Backlog:"],
  })
    .file(REGISTRY)
    .equals(other.route);

  rmSync(other.home, { recursive: true });
  const homeless = { ...other, leaves: other.leaves.filter((left) => left !== other.home) };
  await removes("one whose home was deleted by hand loses its route too", homeless, { changed: [REGISTRY] })
    .file(REGISTRY)
    .equals("");
});
