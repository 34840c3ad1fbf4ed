import { escapeMarkup } from "../escape.ts";

/** Markup of our own. Anything else that is put into `html` is escaped, so that no caller can forget to. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  let text = parts[0] ?? "";
  for (let at = 0; at < values.length; at++) text += write(values[at]) + parts[at + 1];
  return new Html(text);
}

function write(content: Content): string {
  if (content instanceof Html) return content.text;
  if (content === false || content === undefined) return "";
  return Array.isArray(content) ? content.map(write).join("") : escapeMarkup(String(content));
}

/** A link to a file of the evidence, relative to the page. */
export function fileLink(folder: string, file: string, label: string = file): Html {
  // Through a buffer, since half of a surrogate pair cannot be put into a URL.
  const path = Buffer.from(folder === "." ? file : `${folder}/${file}`)
    .toString()
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  return html`<a href="./${path}">${label}</a>`;
}

export function rowLink(id: string): Html {
  return html`<a class="id" href="#row-${id}">${id}</a>`;
}

/** A word in its colour and with its sign. */
export function badge(tone: Tone, word: string): Html {
  return html`<span class="badge ${tone}">${word}</span>`;
}

export type Tone = "good" | "bad" | "mixed" | "plain";

/** A lone carriage return starts a line here, so that no output hides other output. */
export function block(text: string | undefined): Content {
  return (
    text !== undefined &&
    text.trim() !== "" &&
    html`<pre tabindex="0">${text.trimEnd().replace(/\r+(?!\r*\n)/g, "\n")}</pre>`
  );
}

/** The first few items, and the rest folded. */
export function shortList<T>(items: readonly T[], most: number, render: (item: T) => Content): Html {
  const list = (some: readonly T[]): Html => html`<ul>${some.map((item) => html`<li>${render(item)}</li>`)}</ul>`;
  const rest = items.slice(most);
  const folded =
    rest.length > 0 && html`<details><summary class="dim">${rest.length} more</summary>${list(rest)}</details>`;
  return html`${list(items.slice(0, most))}${folded}`;
}
