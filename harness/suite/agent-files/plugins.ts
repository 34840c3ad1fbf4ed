import { basename, join, resolve } from "node:path";
import { type Declarations, textOf } from "./declarations.ts";
import { type Fields, fieldsOf, inside, isFields, itemsOf, type Place } from "./model.ts";

const MANIFESTS = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
const MARKETPLACES = [".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json"];

/** A plugin's manifest, or its entry in a marketplace, which takes the same keys. */
interface Manifest {
  fields: Fields;
  place: Place;
}

/** Declares what the checkout's plugins hold, and returns their folders. */
export function declarePlugins(declared: Declarations): string[] {
  const entries = new Map<string, Manifest[]>([[".", []]]);
  for (const [root, entry] of MARKETPLACES.flatMap((file) => marketplaceEntries(declared, file)))
    entries.set(root, [...(entries.get(root) ?? []), entry]);
  const plugins: string[] = [];
  for (const [root, listed] of entries) {
    const manifests = [...MANIFESTS.flatMap((file) => declared.open(join(root, file)) ?? []), ...listed];
    const owner = textOf(manifests[0]?.fields.name) || basename(resolve(declared.checkout, root));
    const before = declared.all.length;
    declareSkills(declared, root, owner, manifests);
    declareHooks(declared, root, manifests);
    // A plugin needs no manifest, but a folder called `commands` or `agents` alone makes no plugin.
    if (manifests.length === 0 && declared.all.length === before) continue;
    declarePages(declared, root, owner, manifests);
    plugins.push(root);
  }
  return plugins;
}

/** The entries whose plugin is in this repository, each with its folder. */
function marketplaceEntries(declared: Declarations, file: string): [string, Manifest][] {
  const marketplace = declared.open(file);
  if (!marketplace) return [];
  const base = textOf(fieldsOf(marketplace.fields.metadata).pluginRoot);
  return itemsOf(marketplace.fields.plugins, inside(marketplace.place, "plugins")).flatMap(([entry, place]) => {
    const fields = fieldsOf(entry);
    const path = isFields(fields.source) && fields.source.source === "local" ? fields.source.path : fields.source;
    if (typeof path !== "string") return [];
    const root = named(declared, path.startsWith(".") ? "." : base, path, inside(place, "source"));
    return root === undefined ? [] : [[declared.real(root) ?? root, { fields, place }]];
  });
}

/** A manifest's skills add to the default folder. */
function declareSkills(declared: Declarations, root: string, owner: string, manifests: Manifest[]): void {
  const items = listed(manifests, "skills");
  declared.skills(join(root, "skills"), { owner });
  if (items.length === 0 && declared.real(join(root, "skills")) === undefined) declared.skills(root, { owner }, 0);
  for (const [path, place] of items) {
    const folder = named(declared, root, path, place);
    if (folder !== undefined) declared.skills(folder, { owner });
  }
}

/** A manifest's hooks add to the default file. */
function declareHooks(declared: Declarations, root: string, manifests: Manifest[]): void {
  declared.hooksFile(join(root, "hooks/hooks.json"));
  for (const [value, place] of listed(manifests, "hooks")) {
    if (!isFields(value)) {
      const file = named(declared, root, value, place);
      if (file !== undefined) declared.hooksFile(file);
    } else if (isFields(value.hooks)) declared.hooks(value.hooks, inside(place, "hooks"), value.description);
    else declared.hooks(value, place);
  }
}

/** A manifest's commands and subagents take the place of the default folder. */
function declarePages(declared: Declarations, root: string, owner: string, manifests: Manifest[]): void {
  for (const [kind, key] of [
    ["slash", "commands"],
    ["subagent", "agents"],
  ] as const) {
    const declare = (path: string, listing?: Place): void => {
      for (const [file, name] of declared.filesAt(path, ".md"))
        declared.page(kind, file, { owner, listing: file === path ? listing : undefined }, name);
    };
    if (manifests.every(({ fields }) => fields[key] === undefined)) declare(join(root, key));
    for (const [value, place] of listed(manifests, key)) {
      if (kind === "slash" && isFields(value)) declareCommandTable(declared, root, owner, { fields: value, place });
      else {
        const path = named(declared, root, value, place);
        if (path !== undefined) declare(path, place);
      }
    }
  }
}

/** Commands by name, each with its text or the path of its file. */
function declareCommandTable(declared: Declarations, root: string, owner: string, table: Manifest): void {
  for (const [name, command] of Object.entries(table.fields)) {
    const { source, description } = fieldsOf(command);
    const place = inside(table.place, name);
    declared.add({ kind: "slash", name, owner, place }, description);
    const file = source === undefined ? undefined : named(declared, root, source, inside(place, "source"));
    if (file !== undefined) declared.page("slash", file, { owner }, name);
  }
}

function listed(manifests: readonly Manifest[], key: string): [unknown, Place][] {
  return manifests.flatMap(({ fields, place }) => itemsOf(fields[key], inside(place, key)));
}

/** The path that a manifest names, if it is there. */
function named(declared: Declarations, root: string, value: unknown, place: Place): string | undefined {
  const path = typeof value === "string" ? join(root, value) : undefined;
  if (path !== undefined && declared.real(path) !== undefined) return path;
  declared.warn(place, path === undefined ? "expected a path" : `there is no ${value} in the checkout`);
  return undefined;
}
