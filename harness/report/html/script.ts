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
  let found = 0;
  rows.forEach((row, at) => {
    const fits =
      (!status || row.dataset.counts === status || row.dataset.shade === status) &&
      (!source || row.dataset.source === source) &&
      words.every((word) => texts[at].includes(word));
    const isHidden = !(fits && found++ < limit) && row !== pinned;
    if (row.hidden !== isHidden) row.hidden = isHidden;
  });
  byId("shown").textContent = found + " of " + rows.length + " match" + (found > limit ? "; the first " + limit + " are shown" : "");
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
  const stop = target.querySelector(":scope > summary") ?? Object.assign(target, { tabIndex: -1 });
  target.scrollIntoView();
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
    limit *= 4;
    filter();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  filter();
}
reveal(location.hash);
`;
