import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import t from "tap";
import type { Comparison } from "../../harness/model/comparison.ts";
import { renderComparison } from "../../harness/report/html/comparison.ts";
import { row, suiteOf } from "../support/verify.ts";
import { MARKUP, mixedSuite, sessionSuite, startBrowser, withChromium } from "./support.ts";

t.test("the page in Chromium", withChromium, async (t) => {
  const product = mixedSuite(t);
  const [browser, run] = await Promise.all([startBrowser(), product.verify("run", "--repeat", "2")]);
  t.teardown(() => browser.close());

  /** Fails the test when the page throws, or asks for anything but itself. */
  async function open(t, file, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
    const troubles: unknown[] = [];
    page.on("pageerror", (error) => troubles.push(error));
    page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    t.teardown(async () => {
      await page.close();
      if (troubles.length > 0) throw new Error(troubles.join("\n"));
    });
    return page;
  }
  const report = join(run.evidence, "report.html");
  const shownRows = (page) => page.locator("#rows tr:not([hidden]) .id").allTextContents();
  const linkedFile = async (link) => readFileSync(fileURLToPath(await link.evaluate((a) => a.href)), "utf8");
  const overflows = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");

  await t.test("the first screen has the verdict, the commit, what broke and what was skipped", async (t) => {
    const page = await open(t, report);
    for (const text of [
      "4 features failed",
      product.git("rev-parse", "--short=12", "HEAD"),
      "needs no-such-program",
      "The behavior noisy holds.",
    ]) {
      const box = await page.getByText(text).first().boundingBox();
      t.ok(box && box.y + box.height < 800, text);
    }
    t.same(
      await page.locator(".feature > summary b").allTextContents(),
      "chance crash noisy silent absent brace good".split(" "),
    );
    t.same(await page.locator(".feature[open] > summary b").allTextContents(), ["chance", "crash", "noisy", "silent"]);
    t.same(await page.locator(".legend a").allTextContents(), [
      "1 proven",
      "6 unproven",
      "2 of them exercised",
      "3 broken",
    ]);
    t.equal(await page.locator(".squares a").count(), 10);
    t.ok(await page.locator("#feature-noisy").getByText(MARKUP).isVisible(), "markup is shown as text");
    t.equal(await page.locator("img").count(), 0);
  });

  await t.test("the keyboard leads from a row to its claim, command, output and kept file", async (t) => {
    const page = await open(t, report);
    await page.keyboard.press("/");
    await page.keyboard.type("WORKS doc:");
    t.same(await shownRows(page), ["good"]);
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    const claim = page.locator(".claim:target");
    await claim.locator("summary:focus").waitFor();
    t.match(await claim.innerText(), /it works[\s\S]*\$ echo .*exit 0[\s\S]*from the product/);
    t.equal(await linkedFile(claim.getByRole("link", { name: "a #1?.txt", exact: true })), "hello\n");
    t.match(await linkedFile(claim.getByRole("link", { name: "transcript.txt", exact: true })), "ok - it works");
  });

  await t.test("the table filters, and a link shows a row that is filtered out", async (t) => {
    const page = await open(t, report);
    await page.getByLabel("Status").selectOption("broken");
    await page.locator("#source").selectOption("feature");
    t.same(await shownRows(page), ["feature-noisy", "feature-chance"]);
    await page.locator(".legend").getByText("1 proven").click();
    t.same(await shownRows(page), ["good"]);
    await page.locator('.squares a[href="#row-absent"]').click();
    await page.locator("#row-absent:focus").waitFor();
  });

  await t.test("it has a dark side, fits a phone, and reads without scripts", async (t) => {
    const phone = await open(t, report, { colorScheme: "dark", viewport: { width: 320, height: 640 } });
    const light = await open(t, report, { javaScriptEnabled: false });
    const background = "getComputedStyle(document.body).backgroundColor";
    t.not(await phone.evaluate(background), await light.evaluate(background));
    await phone.evaluate('for (const fold of document.querySelectorAll("details")) fold.open = true');
    t.notOk(await overflows(phone));
    t.ok(await light.locator("#row-noisy").isVisible());
  });

  await t.test("a session has a timeline of messages, steps, panes and records", async (t) => {
    const talk = await sessionSuite(t).verifyWith({ env: { VERIFY_REAL_SESSION: "1" } }, "run");
    const page = await open(t, join(talk.evidence, "report.html"));
    await page.locator("#feature-talk > summary").press("Enter");
    t.match(await page.locator(".timeline").innerText(), /message note <b>milk<\/b>[\s\S]*ok step 1[\s\S]*ok health/);
    t.match(await linkedFile(page.getByRole("link", { name: /^pane: / }).last()), "noted");
    t.match(await linkedFile(page.getByRole("link", { name: /^record: / }).last()), "heard");
  });

  await t.test("of 5,000 rows a hundred are laid out, and all are searched", async (t) => {
    const rows = Array.from({ length: 5000 }, (_, at) => row(`row${at}x`));
    const large = await suiteOf(t, { "a.sh": 'echo "not ok - last [rows: row4998x]"' }, { rows }).verify("run");
    const file = join(large.evidence, "report.html");
    const page = await open(t, file);
    const first = await shownRows(page);
    t.same([first.length, first[0]], [100, "row4998x"]);
    await page.locator("#more").click();
    t.equal((await shownRows(page)).length, 400);
    await page.locator("#search").fill("row4999x");
    t.same(await shownRows(page), ["row4999x"]);
    t.equal(await page.locator("#shown").textContent(), "1 of 5001 match");
  });

  await t.test("a comparison puts the sides of each claim next to each other", async (t) => {
    const [red, { counts }] = [run.feature("noisy"), run.result().verdict];
    const green = { ...red, outcome: "passed", claims: [{ ok: true, text: "all is well", rows: [] }] };
    const comparison: Comparison = {
      base: { label: "<i>main</i>", commit: "a".repeat(40), counts, features: [green] },
      change: { label: "the working tree", counts, features: [red] },
      features: [
        { name: "other", word: "not compared", reason: "it skipped", claims: [] },
        {
          name: "noisy",
          word: "regressed",
          reason: "it passes on the base only",
          claims: [
            {
              text: red.claims[3].text,
              rows: ["noisy"],
              base: "held",
              change: "failed",
              index: { base: 0, change: 3 },
            },
            { text: MARKUP, rows: [], base: "absent", change: "held", index: {} },
          ],
        },
      ],
      changedAndNotRun: ["bin/<lonely>"],
      changed: ["bin/<lonely>"],
      range: "a".repeat(12),
      notes: [],
      staleReceipts: [{ feature: "talk", rows: ["save"], by: ["<b>lib</b>"] }],
      coverage: [
        { path: "bin/tool", commands: [{ line: 4, lastLine: 4, text: "cat <in >out", state: "did not run" }] },
      ],
    };
    const file = join(product.base, "comparison.html");
    writeFileSync(file, renderComparison(comparison));
    const page = await open(t, file);
    t.equal(await page.locator("header.bad h1").textContent(), "1 regressed, 1 not compared");
    t.match(await page.locator(".feature").first().locator("td").allInnerTexts(), [
      /SKIP marker/,
      /^held as all is well$/,
      /^failed\s+expected <b>one<\/b>/,
      MARKUP,
      /^not made$/,
      /^held$/,
    ]);
    t.match(await page.locator("#coverage").innerText(), "bin/tool:4 did not run cat <in >out");
    t.match(await page.locator("body").innerText(), "talk, for save: <b>lib</b> changed");
    t.equal(await page.locator('a[href="./change/noisy/transcript.txt"]').count(), 1);
    t.match(await page.locator("body").innerText(), /<i>main<\/i>[\s\S]*bin\/<lonely>/);
    await page.setViewportSize({ width: 320, height: 640 });
    t.notOk(await overflows(page));
  });
});
