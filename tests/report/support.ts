// Runs that every format is held to, and the independent readers that judge the formats.
import { chromium } from "playwright-core";
import { SaxesParser } from "saxes";
import { Parser } from "tap-parser";
import which from "which";
import { row, suiteOf } from "../support/verify.ts";

export const MARKUP = "shows <section> and <!-- and </script><img src=x onerror=document.title=1> ]]> <&\"'";
export const TITLES = ["keeps the # SKIP marker", "closes #82", MARKUP, "a \\# b | *c* [d](e) `f` ##[error]g"];

/** Two features pass and one skips. Four fail: by claims, by a crash, by silence and, under `--repeat 2`, by chance. */
export function mixedSuite(t) {
  const product = suiteOf(
    t,
    {
      "good.sh": `. "$VERIFY_LIB"; run echo "from the product"; echo hello > "$VERIFY_KEEP/a #1?.txt"
        echo "ok - it works [rows: good]"`,
      "brace.sh": 'echo "ok - ends in {"',
      "absent.sh": "# needs: no-such-program\necho 'ok - never [rows: absent]'",
      "noisy.sh": `cat "$VERIFY_ROOT/said"
        printf '\\033[31mred\\033[0m \\033 \\a \\0 \\357\\277\\276 \\351 ]]> <&"\\n::error::forged\\r::warning::forged\\n##[error]forged\\n\`\`\`\\n\\n</pre># big\\n...\\nBail ou!\\n'`,
      "crash.sh": 'echo "ok - so far so good"; exit 3',
      "silent.sh": "true",
      "chance.sh": 'if mkdir "$VERIFY_ROOT/../once" 2>/dev/null; then echo "ok - luck"; else echo "not ok - luck"; fi',
    },
    {
      rows: [row("good", "proven", "good"), row("absent", "proven", "absent"), row("noisy", "proven", "noisy")],
      files: {
        said: `ok - ${TITLES[1]}\nok - ${TITLES[2]}\nok - ${TITLES[3]}\nnot ok - ${TITLES[0]} [rows: noisy]\n# expected <b>one</b>\n# ::error::forged\n`,
      },
    },
  );
  product.commit();
  return product;
}

/** A session with a few lines of shell for an agent. */
export function sessionSuite(t) {
  const agent = 'while read -r -p "> " line; do echo "$line" >>"$VERIFY_HOME/heard"; echo noted; done\n';
  const product = suiteOf(
    t,
    {},
    {
      rows: [row("feature-talk", "unproven", "#1", "feature:talk"), row("hears")],
      config: { agent: { command: ["bash", "agent.sh"], ready: "^> ?$" } },
      files: {
        "agent.sh": agent,
        "features/talk.md": "# talk\n",
        "traces/talk.json": {
          feature: "talk",
          proves: { hears: 1 },
          steps: [{ say: "note <b>milk</b>", until: "file.contains:heard:milk", budgetSec: 60 }],
        },
      },
    },
  );
  product.commit();
  return product;
}

/** Every element in order, as { name, attributes, text }. Throws on what XML 1.0 forbids. */
export function readXml(xml) {
  const [elements, open]: any[][] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    elements.push({ name, attributes, text: "", parent: open.at(-1) });
    open.push(elements.at(-1));
  });
  parser.on("text", (text) => open.length > 0 && (open.at(-1).text += text));
  parser.on("closetag", () => open.pop());
  parser.write(xml).close();
  return (name) => elements.filter((element) => element.name === name);
}

/** The top level's totals, and every point at any depth. */
export function readTap(text) {
  const [points, extra]: any[][] = [[], []];
  const parser = new Parser({ strict: true });
  const listen = (level) =>
    level
      .on("assert", (point) => points.push(point))
      .on("extra", (line) => extra.push(line))
      .on("child", listen);
  listen(parser).end(text);
  return { totals: parser.results as any, points, extra };
}

const CHROMIUM = which.sync("chromium", { nothrow: true }) ?? which.sync("google-chrome", { nothrow: true });
export const withChromium = { skip: CHROMIUM ? false : "neither chromium nor google-chrome is on PATH" };

export function startBrowser() {
  return chromium.launch({ executablePath: CHROMIUM as string, args: ["--disable-gpu", "--disable-quic"] });
}
