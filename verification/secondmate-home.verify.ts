import { feature } from "verify-ledger";
import { addWork, BACKLOG, besideHome, CHARTER, CHARTER_TEXT, REGISTRY } from "./support/secondmate.ts";

const NOTES = '- "Größe" isn\'t $HOME\n## Not a section';

export default feature(
  { needs: ["git", "tasks-axi", "bin/fm-home-seed.sh", "bin/fm-backlog-handoff.sh"] },
  async (check) => {
    const { claim, home, path, read, repo, repoAt, write } = check;
    const { bin, using } = check.using({ root: await check.privateCopy() });
    const seed = (...args: string[]) => using({ env: CHARTER }).bin("fm-home-seed.sh", ...args);
    const handOff = (...items: string[]) => bin("fm-backlog-handoff.sh", "menus", ...items);
    const [mate, spare] = [besideHome(check, "mate's home"), besideHome(check, "spare")];
    const demo = await repo("projects/demo", { origin: true });
    await repo("projects/diary");
    write("data/projects.md", "- demo [direct-PR] - the site\n- diary [local-only] - private notes\n");

    const seeded = await claim(
      "a second mate gets a home with firstmate's code, its charter and a clone of its project",
      ["fm-home-seed", "readme-secondmates", "agents-2-home-layout"],
    )
      .succeeded(seed("menus", mate, "demo"), `home=${mate}`)
      .file(`${mate}/bin/fm-home-seed.sh`)
      .exists()
      .file(`${mate}/.fm-secondmate-home`)
      .equals("menus\n")
      .file(`${mate}/.fm-secondmate-parent`)
      .contains(`parent_home=${home}\n`)
      .file(`${mate}/data/charter.md`)
      .contains(CHARTER_TEXT)
      .file(`${mate}/data/projects.md`)
      .contains("- demo [direct-PR]")
      .lacks("diary")
      .value(() => repoAt(`${mate}/projects/demo`).git("remote", "get-url", "origin"), "its clone's origin")
      .equals(demo.origin);
    if (!seeded) return;

    const routes = read(REGISTRY);
    await claim("the route to it is on record with its scope", ["fm-home-seed"])
      .file(REGISTRY)
      .contains(/^- menus - /, `(home: ${mate}; scope: ${CHARTER_TEXT}; projects: demo;`)
      .succeeded(bin("fm-home-seed.sh", "validate"));

    await claim("a home that is taken or nested, and a local-only project, are refused", ["fm-home-seed"])
      .refused(await seed("other", mate, "demo"), /already/)
      .refused(await seed("other", path("inner"), "demo"), /inside the active firstmate home/)
      .refused(seed("other", spare, "diary"), /local-only/)
      .file(`${mate}/.fm-secondmate-home`)
      .equals("menus\n")
      .file("inner")
      .absent()
      .file(REGISTRY)
      .equals(routes);

    await demo.git("remote", "set-url", "origin", besideHome(check, "gone.git"));
    await claim("a set-up that fails halfway leaves no home, charter or route", ["fm-home-seed"])
      .refused(seed("other", spare, "demo"), { status: 128, says: "gone.git" })
      .file(spare)
      .absent()
      .file("data/other")
      .absent()
      .file(REGISTRY)
      .equals(routes);

    write(REGISTRY, routes + routes.replace("- menus", "- twin"));
    await claim("two routes to one home do not pass validation", ["fm-home-seed"]).refused(
      bin("fm-home-seed.sh", "validate"),
      /duplicate secondmate home/,
    );
    write(REGISTRY, routes);

    await addWork(check, home, "prices", "Update the prices", `--body=${NOTES}`);
    await addWork(check, home, "print", "Print the menu", "--blocked-by", "prices");
    await addWork(check, home, "photos", "Take photos", "--start");
    const backlog = read(BACKLOG);
    await claim("nothing moves if an item is under way, unknown, or parted from one that waits for it", [
      "fm-backlog-handoff",
    ])
      .refused(await handOff("prices", "print", "photos", "typo"), /in-flight backlog items: photos/)
      .contains(/matched .*: typo/)
      .refused(handOff("prices"), /nothing was moved/)
      .file(BACKLOG)
      .equals(backlog)
      .file(`${mate}/${BACKLOG}`)
      .absent();

    await claim("queued items move to the second mate with their notes and their order of work", ["fm-backlog-handoff"])
      .succeeded(handOff("prices", "print"), "handed off 2 item(s)")
      .file(`${mate}/${BACKLOG}`)
      .contains("Update the prices", NOTES.replace(/^/gm, "  "), /print .*blocked-by: prices/)
      .file(BACKLOG)
      .contains("Take photos")
      .lacks("prices", "Größe", "Print the menu");

    await claim("handing them over again adds nothing", ["fm-backlog-handoff"])
      .succeeded(handOff("prices", "print"), "nothing to move")
      .value(
        () =>
          read(`${mate}/${BACKLOG}`)
            .match(/^- \[ \] \S+/gm)
            ?.sort(),
        "its items",
      )
      .equals(["- [ ] prices", "- [ ] print"]);
  },
);
