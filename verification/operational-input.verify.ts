import { feature } from "verify-ledger";

/** Invisible, and not on a keyboard: the captain cannot type it by accident. */
const MARK = "\u2063";
const BODY = `-n "café" isn't $(ready): 100%s\tyet\n\nsecond paragraph\n\n`;

export default feature(
  { needs: ["bin/fm-operational-input.sh"], proves: ["fm-operational-input"] },
  async ({ claim, using }) => {
    const given = (input: string, ...args: string[]) => using({ input }).bin("fm-operational-input.sh", ...args);

    const marked = await given(BODY, "encode", "watcher");
    await claim("a message from the machinery starts with the mark and its kind")
      .succeeded(marked)
      .equals(`${MARK}FIRSTMATE_OP: v1 watcher: ${BODY}`);

    await claim("its kind and its exact text can be read back")
      .succeeded(given(marked.stdout, "kind"))
      .equals("watcher\n")
      .succeeded(given(marked.stdout, "body"))
      .equals(BODY);

    await claim("the captain's own words are not taken for it, even when they quote it")
      .refused(given("FIRSTMATE_OP: v1 watcher: typed by hand", "classify"), { status: 1 })
      .refused(given(`what does this mean? ${marked.stdout}`, "classify"), { status: 1 });

    const routed = await given("audit the docs", "encode", "from-firstmate");
    await claim("a request to a second mate is marked once, however often it is passed on")
      .succeeded(given(routed.stdout, "encode", "from-firstmate"))
      .equals(`[fm-from-firstmate]${MARK}audit the docs`);

    const older = `${MARK}FIRSTMATE_OP: from an older version`;
    await claim("a message of an older firstmate is recognised, and not taken for a current one")
      .succeeded(given(older, "classify"))
      .equals("legacy-operational\n")
      .refused(given(older, "kind"), { status: 1 });

    await claim("an unknown kind and an empty message are refused")
      .refused(given("hello", "encode", "captain"), { status: 2 })
      .refused(given("", "encode", "watcher"), { status: 2 });
  },
);
