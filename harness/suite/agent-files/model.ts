export type AgentFileKind = "skill" | "hook" | "slash" | "subagent";

export type Keys = (string | number)[];

/** A whole file, or one value in it. The path is from the checkout, with links resolved. */
export interface Place {
  file: string;
  keys?: Keys;
}

/** One mention of a skill, hook, slash command or subagent. */
export interface Declaration {
  kind: AgentFileKind;
  name: string;
  /** The plugin or subfolder that it belongs to; empty for the repository's own. */
  owner: string;
  place: Place;
  /** The manifest's entry that names its file, and would name nothing without it. */
  listing?: Place;
  description?: string;
  /** What a hook runs. */
  actions?: string[];
  /** A hook's commands in full. Absent when it has a handler of another type. */
  commands?: string[];
}

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function inside({ file, keys = [] }: Place, ...more: Keys): Place {
  return { file, keys: [...keys, ...more] };
}

/** A manifest's key takes one value or a list of them. */
export function itemsOf(value: unknown, place: Place): [unknown, Place][] {
  if (Array.isArray(value)) return value.map((item, index) => [item, inside(place, index)]);
  return value === undefined ? [] : [[value, place]];
}
