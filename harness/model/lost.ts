/** A fault of a check by which it could pass, or fail, without having looked. It says nothing of the product. */
export interface LostAssertion {
  /** From the config's folder. */
  file: string;
  line?: number;
  problem: string;
  cure: string;
}

export function placeOf({ file, line }: Pick<LostAssertion, "file" | "line">): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function describeLost(lost: LostAssertion): string {
  return `${placeOf(lost)}: ${lost.problem}; ${lost.cure}`;
}
