// How long a large report takes to open in Chromium, against an empty page.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { register } from "tsx/esm/api";
import which from "which";
import { base, median } from "./timing.js";

const COUNT = 5000;

function largeResults() {
  const result = JSON.parse(
    readFileSync(new URL("../../tests/fixtures/format-1/run/result.json", import.meta.url), "utf8"),
  );
  const many = (make) => Array.from({ length: COUNT }, (_, index) => make(index));
  const rows = many((index) => ({ ...result.verdict.rows[0], id: `row-${index}` }));
  const events = many((index) => [
    { at: index * 100, agent: "primary", kind: "call", id: `${index}`, tool: "Bash", text: `bin/add "note ${index}"` },
    {
      at: index * 100 + 50,
      agent: "primary",
      kind: "result",
      id: `${index}`,
      ending: "ok",
      text: "added a note\n".repeat(5),
    },
  ]).flat();
  const session = {
    agent: { name: "claude", version: "1" },
    steps: [
      {
        say: "go",
        until: "file.exists:a",
        budgetSec: 600,
        ok: false,
        ms: 500_000,
        reason: "it is not there",
        rows: [],
      },
    ],
    health: { ok: true, items: [] },
    timeline: [{ atMs: COUNT * 100, kind: "step", text: "step 1", ok: false }],
    beganAt: 0,
    events,
  };
  return {
    rows: { ...result, verdict: { ...result.verdict, rows } },
    "tool calls": { ...result, features: [{ ...result.features[0], outcome: "failed", session }] },
  };
}

export async function withLargePages() {
  const executablePath = which.sync("chromium", { nothrow: true });
  if (!executablePath) return console.log("\nchromium is not installed, so the page is left out");
  register();
  const { renderRun } = await import("../../harness/report/html/run.ts");
  const browser = await chromium.launch({ executablePath });
  const open = async (text) => {
    const file = join(base, "page.html");
    writeFileSync(file, text);
    const times = [];
    for (let round = 0; round < 5; round++) {
      const page = await browser.newPage();
      const began = performance.now();
      await page.goto(`file://${file}`);
      await page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
      times.push(performance.now() - began);
      await page.close();
    }
    return Math.round(median(times));
  };
  console.log(`\nan empty page opens in ${await open("<!doctype html>")} ms`);
  for (const [name, result] of Object.entries(largeResults()))
    console.log(`a page with ${COUNT} ${name} opens in ${await open(renderRun(result))} ms`);
  await browser.close();
}
