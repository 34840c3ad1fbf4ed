/** Runs in the page: filters the table, and opens whatever a link leads to. */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const table = byId("rows");
const rows = table ? [...table.rows] : [];
const pageSize = Number(table?.dataset.page);
const filters = ["search", "status", "source"].map(byId);
const [search, statusFilter, sourceFilter] = filters;
let limit = pageSize;
let texts;

// The pinned row is shown whatever the filters say, because a link has led to it.
function filter(pinned) {
  const words = search.value.toLowerCase().split(/\\s+/).filter(Boolean);
  const [status, source] = [statusFilter.value, sourceFilter.value];
  if (words.length > 0) texts ??= rows.map((row) => row.textContent.toLowerCase());
  let [found, isPinnedOut] = [0, false];
  rows.forEach((row, at) => {
    const fits =
      (!status || row.dataset.counts === status || row.dataset.shade === status) &&
      (!source || row.dataset.source === source) &&
      words.every((word) => texts[at].includes(word));
    const isHidden = !(fits && found++ < limit) && row !== pinned;
    isPinnedOut ||= row === pinned && !fits;
    if (row.hidden !== isHidden) row.hidden = isHidden;
  });
  byId("shown").textContent = found + " of " + rows.length + " match" + (found > limit ? "; the first " + limit + " are shown" : "") +
    (isPinnedOut ? "; the linked row is shown too" : "");
  byId("more").hidden = found <= limit;
}

function refilter() {
  limit = pageSize;
  filter();
}

function reveal(hash) {
  const target = byId(hash.slice(1)) ?? byId(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.hidden) filter(target);
  for (let node = target; node; node = node.parentElement) if (node.matches("details")) node.open = true;
  // A failed step is read from its judgement upward.
  const block = target.matches(".judgement") ? "end" : "start";
  const stop = target.querySelector(":scope > summary") ?? Object.assign(target, { tabIndex: -1 });
  target.scrollIntoView({ block });
  stop.focus({ preventScroll: true });
}

addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (!link) return;
  const { source = "", shade = "" } = link.dataset;
  if (source || shade) {
    [search.value, statusFilter.value, sourceFilter.value] = ["", shade, source];
    refilter();
  }
  // A link to where the address already points changes no hash.
  if (link.hash === location.hash) setTimeout(reveal, 0, link.hash);
});
addEventListener("hashchange", () => reveal(location.hash));

if (table) {
  for (const control of filters) control.addEventListener("input", refilter);
  byId("more").addEventListener("click", () => {
    const before = new Set(rows.filter((row) => !row.hidden));
    limit *= 4;
    filter();
    Object.assign(rows.find((row) => !row.hidden && !before.has(row)) ?? table, { tabIndex: -1 }).focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  filter();
  // After Back, the browser puts the controls' values back only once the page has been shown.
  addEventListener("pageshow", () => setTimeout(() => filter(rows.find((row) => row.matches(":target")))));
}
reveal(location.hash);

// A server may send a kept text with no charset, or as a download. So over HTTP the page shows it itself.
addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='./']");
  if (!link || !location.protocol.startsWith("http") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const answer = await fetch(link.href).catch(() => undefined);
  const text = answer?.ok ? await answer.text() : "\\0";
  if (text.includes("\\0")) return location.assign(link.href);
  byId("viewer-title").textContent = decodeURIComponent(link.getAttribute("href").slice(2));
  byId("viewer").querySelector("pre").textContent = text;
  byId("viewer").showModal();
});
`;
