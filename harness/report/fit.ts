// Fits the sections of a comment into a size, and has each say what it left out.

/** Markdown, with its own line ends. */
export interface Item {
  text: string;
  /** What follows it where there is room. */
  evidence?: string;
}

export interface Section {
  head: string;
  items: Item[];
  tail?: string;
  /** The part of the room that no earlier section can take from it. */
  share: number;
}

/** For the line that says what was left out. */
const NOTICE_BYTES = 200;

/** An earlier section comes first, but for each later one's share. Sizes are in bytes, which are never fewer than characters. */
export function fitSections(all: readonly Section[], bytes: number): string {
  const sizeOf = (text = ""): number => Buffer.byteLength(text);
  const sections = all
    .filter(({ items }) => items.length > 0)
    .map((one) => ({ ...one, shown: 0, explained: new Set<Item>() }));
  let room = sections.reduce((left, { head, tail }) => left - sizeOf(head) - sizeOf(tail) - NOTICE_BYTES, bytes);
  const whole = room;

  for (const section of sections) {
    const floor = room - whole * section.share;
    for (const item of section.items) {
      if (room - sizeOf(item.text) - sizeOf(item.evidence) < floor) break;
      room -= sizeOf(item.text) + sizeOf(item.evidence);
      section.shown++;
      section.explained.add(item);
    }
  }
  for (const section of sections) {
    for (const { text } of section.items.slice(section.shown)) {
      if (sizeOf(text) > room) break;
      room -= sizeOf(text);
      section.shown++;
    }
    for (const item of section.items.slice(section.explained.size, section.shown)) {
      if (sizeOf(item.evidence) > room) continue;
      room -= sizeOf(item.evidence);
      section.explained.add(item);
    }
  }

  const written = sections.map(({ head, items, tail = "", shown, explained }) => {
    const kept = items.slice(0, shown);
    const bare = kept.filter((item) => item.evidence && !explained.has(item)).length;
    const missing = [
      ...(shown < items.length ? [`${items.length - shown} more of these`] : []),
      ...(bare > 0 ? [`the evidence of ${bare}`] : []),
    ].join(", and ");
    const notice = missing && `\n**Left out** to fit a comment: ${missing}. See report.html in the evidence.\n`;
    const body = kept.map((item) => item.text + ((explained.has(item) && item.evidence) || "")).join("");
    return `${head}${body}${notice}${tail}\n`;
  });
  return written.join("");
}
