// What a reviewer can learn from the page alone, served as an artifact would be.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import axe from "axe-core";
import t from "tap";
import { withoutEscapes } from "../../harness/model/words.ts";
import { step } from "../session/fixture.ts";
import { PLAN, pluginWith, write } from "../session/plugin-product.ts";
import { offline, withAgents } from "../support/agents.ts";
import { CLI, row, suiteOf } from "../support/verify.ts";
import { MARKUP, startBrowser, withChromium } from "./support.ts";

t.test("no part of an escape is left", async (t) => {
  const texts = [
    "\x1b[38:2::1:2:3ma\x1b[m",
    "\x1b]0;my title\x07a",
    "\x1b]8;;http://x\x1b\\a",
    "\x1b(B\x1b[?25la\x1b=",
  ];
  t.strictSame(texts.map(withoutEscapes), ["a", "a", "a", "a"]);
});

t.test("the page over HTTP", withChromium, async (t) => {
  const browser = await startBrowser();
  t.teardown(() => browser.close());

  async function open(t, { evidence }, options = {}) {
    const server = createServer(({ url }, response) => {
      const type = url.endsWith(".html") ? "text/html" : "application/octet-stream";
      response.writeHead(200, { "content-type": type }).end(readFileSync(join(evidence, decodeURIComponent(url))));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
    t.teardown(() => page.close().then(() => server.close().closeAllConnections()));
    await page.goto(`http://127.0.0.1:${(server.address() as any).port}/report.html`);
    return page;
  }

  async function isAccessible(t, page) {
    await page.evaluate(`${axe.source}; for (const fold of document.querySelectorAll("details")) fold.open = true`);
    for (const [colorScheme, width] of [
      ["light", 1200],
      ["dark", 320],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
      t.strictSame(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
        colorScheme,
      );
      t.notOk(await page.evaluate("document.documentElement.scrollWidth > innerWidth"));
    }
  }

  await t.test("claims, known defects and links", async (t) => {
    const known = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`known${n}.sh`, 'echo "not ok - old [rows: old]"']));
    const product = suiteOf(
      t,
      {
        ...known,
        "shell.sh": `. "$VERIFY_LIB"
echo "café $TOKEN" >log; printf 'a\\0b' >binary
claim "it is logged" contains log café
claim "grep sees it" grep -q a binary log "$VERIFY_ROOT/secret"
keep log
echo later >log
claim "old too [rows: old]" lacks log later
claim "new [rows: new]" lacks log later`,
        "typed.ts": `export default feature({}, async ({ claim, write }) => {
  write("a b", ${JSON.stringify(MARKUP)});
  await claim("it is there")
    .file("a b").contains("shows");
  write("a b", "gone");
});`,
      },
      {
        rows: [
          row("old", "broken", "docs/gaps.md#old-fault"),
          row("new"),
          row("far", "unproven", "https://example.invalid/1"),
          row("near", "unproven", "docs/gaps.md#old-fault"),
        ],
        config: { env: { pass: ["TOKEN"] } },
        files: {
          secret: "a private note",
          "bin/.keep": "",
          "lib/a.sh": "echo a\n",
          "docs/gaps.md": "# Gaps\n## Old fault\nIt loses a line.\n## Other\n",
        },
      },
    );
    const run = await product.verifyWith({ env: { TOKEN: "hunter2hunter2" } }, "run", "--coverage");
    t.strictSame(
      run.feature("shell").claims.map(({ files }) => files),
      [
        ...Array(2).fill([{ path: "log", text: "café [redacted]\n" }]),
        ...Array(2).fill([{ path: "log", text: "later\n" }]),
      ],
    );
    const page = await open(t, run);
    t.equal(await page.locator("h1").textContent(), "6 features failed (5 on known defects)");
    t.match(await page.locator(".card").allInnerTexts(), [
      /^Failed 1\s+shell new$/,
      /^Broken behaviors/,
      /^Known defects 5/,
    ]);
    t.strictSame(await page.locator(".feature[open] > summary b").allTextContents(), ["shell"]);

    await page.goto(`${page.url()}#claim-typed/1`);
    const claim = await page.locator(".claim:target").innerText();
    t.ok(claim.includes(MARKUP), "the file as it was then");
    t.match(claim, /typed.verify.ts:4\s+await claim\("it is there"\)\n {2}\.file/);

    await page.locator("#files-shell").getByRole("link", { name: "log", exact: true }).press("Enter");
    t.match(await page.locator("dialog[open] pre").innerText(), "café [redacted]");
    await page.keyboard.press("Escape");

    const again = await page.locator("#files-typed dd").last().innerText();
    const pasted = spawnSync("bash", ["-c", `verify() { node "$0" "$@"; }; ${again}`, CLI], {
      cwd: product.home,
      env: product.env,
      encoding: "utf8",
    });
    t.match(pasted.stdout, "verification: 1 passed");

    t.equal(await page.locator("#row-far a").getAttribute("href"), "https://example.invalid/1");
    await page.locator("#search").fill("near");
    await page.locator("#row-near a").click();
    t.match(await page.locator("details:target").innerText(), /Old fault\nIt loses a line.$/);
    await page.goto("about:blank");
    await page.goBack();
    await page.locator("#row-far").waitFor({ state: "hidden" });
    await page.locator("#search").fill("");
    await isAccessible(t, page);
  });

  await t.test("a session tells what was asked, what was done, and why a step missed", withAgents, async (t) => {
    const steps = [
      step("plan <b>it</b>", "skill.used:plan && work.contains:notes.md:first", { claim: "it plans" }),
      step("review it", "subagent.started && work.exists:never.md && work.exists:notes.md", {
        never: "work.exists:hasty.js",
      }),
    ];
    const review = {
      tool: "Agent",
      input: { subagent_type: "careful:reviewer", description: "d", prompt: "look it over", run_in_background: false },
    };
    const turns = [
      {
        when: "^plan",
        calls: [PLAN, { run: "rm -rf x", refused: "deleted" }, write("notes.md", "first\n")],
        reply: MARKUP,
      },
      { when: "^review", calls: [review, { run: "sleep 1; echo oops; touch hasty.js", after: "look" }] },
      { name: "look", when: "look it over", calls: [{ tool: "Read", input: { file_path: "{{work}}/README.md" } }] },
    ];
    const product = pluginWith(t, { talk: [{ steps }, turns] });
    const run = await product.verifyWith(offline(product), "run", "--rehearse");
    const page = await open(t, run);
    t.match(await page.locator(".step[open] > summary").allInnerTexts(), { length: 1, 0: /missed step 2/ }, run.stdout);
    await page.locator(".card").first().getByRole("link").click();
    t.match(
      await page.locator(".judgement:target").innerText(),
      /held after .*subagent.started found: the subagents: careful:reviewer\s+did not hold\s+work.exists:never.md[\s\S]*never may\s+work.exists:hasty.js[\s\S]*shop\/hasty.js/,
    );
    t.match(await page.locator(".worker").allInnerTexts().then(String), /primary\/careful:reviewer\s+Read/);

    await isAccessible(t, page);
    const story = await page.locator(".timeline").innerText();
    t.match(
      story,
      /user\s+message plan <b>it<\/b>[\s\S]*Skill[\s\S]*rm -rf x\s+refused[\s\S]*nothing is deleted here[\s\S]*added shop\/notes.md\s+\+first/,
    );
    t.equal(story.split("message plan <b>").length + story.split("is told plan").length, 3, "the message stands once");
    t.ok(story.includes(MARKUP));
  });
});
