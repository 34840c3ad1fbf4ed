import { feature } from "verify-ledger";

export default feature({ needs: ["awk"] }, async ({ bin, must, claim, keep }) => {
  await must(bin("add", "buy milk"));
  await must(bin("add", "post the letter"));

  await claim("a note is finished by its number", ["finish"])
    .succeeded(bin("finish", "1"), "finished note 1")
    .file("data/log")
    .contains("1\tdone\tbuy milk");

  await claim("a number that no note has is refused", ["finish"]).refused(bin("finish", "9"), /no note 9/);

  await claim("archiving moves the finished note, and leaves the open one", ["archive", "tidy-list"])
    .succeeded(bin("archive"), "archived 1")
    .file("data/archive")
    .equals("1\tdone\tbuy milk\n")
    .file("data/log")
    .equals("2\topen\tpost the letter\n");

  keep("data");
});
