import { someOf } from "../model/words.ts";
import { Declarations } from "./agent-files/declarations.ts";
import { declareAll } from "./agent-files/layout.ts";
import type { AgentFileKind, Declaration, Place } from "./agent-files/model.ts";
import { removePlaces } from "./agent-files/remove.ts";

/** `init --skill` installs it, and it is no promise of the product. */
const OUR_SKILL = "verify-ledger";

/** A skill, hook, slash command or subagent: one row of the ledger. */
export interface AgentFile {
  /** As in the ledger: `skill:review`, `hook:PreToolUse/Bash`. */
  source: string;
  kind: AgentFileKind;
  /** What follows the colon. */
  name: string;
  /** The plugin or subfolder that it belongs to; empty for the repository's own. */
  owner: string;
  /** The first file that declares it, from the checkout. */
  file: string;
  /** One line. */
  description: string;
  /** What a hook runs, if that is all commands. */
  commands?: string[];
  /** Everywhere that it is declared. */
  places: Place[];
}

export interface AgentFiles {
  files: AgentFile[];
  /** The folders of the plugins, from the checkout. */
  plugins: string[];
  /** What was found and is not as its agent program wants it. */
  warnings: string[];
}

export function findAgentFiles(checkout: string): AgentFile[] {
  return readAgentFiles(checkout).files;
}

export function readAgentFiles(checkout: string): AgentFiles {
  const declared = new Declarations(checkout);
  const plugins = declareAll(declared);
  const own = declared.all.filter(({ kind, name, owner }) => !(kind === "skill" && name === OUR_SKILL && owner === ""));
  return { files: joinDeclarations(own), plugins, warnings: [...declared.warnings] };
}

/** Takes it out of a private copy, wherever it is declared, and nothing else. False if it is not there. */
export function removeAgentFile(checkout: string, source: string): boolean {
  const found = findAgentFiles(checkout).find((file) => file.source === source);
  if (found) removePlaces(checkout, found.places);
  return found !== undefined;
}

/** A file that is reached twice is one row, and so are its copies for two agent programs. */
function joinDeclarations(all: readonly Declaration[]): AgentFile[] {
  const ownerOfFile = new Map<string, string>();
  const ownersOfName = new Map<string, Set<string>>();
  const owned = all.map((declaration) => {
    const { kind, name, place } = declaration;
    const key = JSON.stringify([kind, name, place]);
    const owner = ownerOfFile.get(key) ?? declaration.owner;
    ownerOfFile.set(key, owner);
    ownersOfName.set(`${kind}:${name}`, (ownersOfName.get(`${kind}:${name}`) ?? new Set<string>()).add(owner));
    return { ...declaration, owner };
  });
  const bySource = new Map<string, [Declaration, ...Declaration[]]>();
  for (const declaration of owned) {
    const { kind, name, owner } = declaration;
    // Two plugins' skills of one name are two promises. Hooks have no names, and share the row of their event.
    const isShared = kind !== "hook" && owner !== "" && (ownersOfName.get(`${kind}:${name}`)?.size ?? 0) > 1;
    const named = { ...declaration, name: isShared ? `${owner}:${name}` : name };
    const source = `${kind}:${named.name}`;
    if (!bySource.get(source)?.push(named)) bySource.set(source, [named]);
  }
  return [...bySource].map(([source, declarations]) => {
    const [{ kind, name, owner, place }] = declarations;
    const places = declarations.flatMap(({ place, listing }) => (listing ? [place, listing] : [place]));
    return {
      source,
      kind,
      name,
      owner,
      file: place.file,
      description: describe(declarations),
      ...(declarations.every(({ commands }) => commands) && {
        commands: declarations.flatMap(({ commands = [] }) => commands),
      }),
      places: [...new Map(places.map((each) => [JSON.stringify(each), each])).values()],
    };
  });
}

function describe(declarations: readonly [Declaration, ...Declaration[]]): string {
  const [{ kind, name }] = declarations;
  const own = [...new Set(declarations.flatMap(({ description }) => description || []))];
  if (kind !== "hook") return own[0] ?? `The ${kind === "slash" ? "command /" : `${kind} `}${name} does what it says.`;
  const actions = [...new Set(declarations.flatMap(({ description, actions = [] }) => (description ? [] : actions)))];
  const rest = actions.length > 0 ? [`The hook on ${name} does its job: ${someOf(actions, 3)}`] : [];
  return [...own, ...rest].join(" ") || `The hook on ${name} does its job.`;
}
