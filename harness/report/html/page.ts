import { type Content, Html, html } from "./markup.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

/** One file that asks for nothing else. Without scripts all of it can still be read. */
export function page(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
<noscript><style>#rows tr[hidden] { display: revert !important } .controls, #more { display: none }</style></noscript>
</head>
<body>
${body}
<dialog id="viewer" aria-labelledby="viewer-title"><form method="dialog"><b id="viewer-title" class="id"></b> <button>Close</button></form><pre tabindex="0"></pre></dialog>
<script>${new Html(SCRIPT)}</script>
</body>
</html>
`.text;
}
