import type { Coverage, MeasuredFile } from "../../model/coverage.ts";
import { commandsOf, shareOf, totalOf } from "../../model/coverage.ts";
import { badge, type Content, type Html, html } from "./markup.ts";

export function coverageSection(coverage: Coverage): Html {
  const total = totalOf(coverage);
  const files = Object.entries(coverage.files).filter(([, { commands }]) => commands > 0);
  const unmeasured = Object.entries(coverage.notMeasurable);
  return html`<section id="coverage"><h2>Coverage <small>${total.ran} of ${total.commands} commands ran</small></h2>
<p class="dim">In a script, <mark>this did not run</mark>, and <mark class="unsure">this is not measurable</mark>.</p>
${files.map(([path, file]) => scriptDetails(path, file))}
${unmeasured.map(([path, why]) => html`<p class="panel">${badge("mixed", "not measurable")} <b class="id">${path}</b> ${why}</p>`)}
</section>`;
}

/** For a `bin:` row: its script's share, as a link to the script. */
export function sharesByEntryPoint(coverage: Coverage | undefined): Map<string, Html> {
  return new Map(
    Object.entries(coverage?.files ?? {}).flatMap(([path, file]): [string, Html][] =>
      file.entryPoint === undefined
        ? []
        : [
            [
              `bin:${file.entryPoint}`,
              html` <small><a href="#script-${path}">${shareOf(file)} of its commands ran</a></small>`,
            ],
          ],
    ),
  );
}

function scriptDetails(path: string, file: MeasuredFile): Html {
  const { commands, ran, doubt, source } = file;
  const numbers = source
    .trimEnd()
    .split("\n")
    .map((_, at) => at + 1)
    .join("\n");
  return html`<details class="panel script" id="script-${path}"><summary><b class="id">${path}</b> ${shareOf(file)} <span class="dim">${ran} of ${commands} commands</span></summary>
${doubt && ran < commands && html`<p class="dim">More may have run: ${doubt}.</p>`}
<div class="listing" tabindex="0" role="region" aria-label="${path}"><pre aria-hidden="true" class="dim">${numbers}</pre><pre>\n${marked(file)}</pre></div></details>`;
}

function marked(file: MeasuredFile): Content {
  const pieces: Content[] = [];
  let shown = 0;
  for (const { start, end, state } of commandsOf(file).filter(({ state }) => state !== "ran")) {
    const text = file.source.slice(Math.max(start, shown), end);
    pieces.push(
      file.source.slice(shown, start),
      state === "did not run" ? html`<mark>${text}</mark>` : html`<mark class="unsure">${text}</mark>`,
    );
    shown = Math.max(shown, end);
  }
  return [...pieces, file.source.slice(shown).trimEnd()];
}
