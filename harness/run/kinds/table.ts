import type { Feature } from "../../model/suite.ts";
import type { RunnableKind } from "./kind.ts";
import { markdown } from "./markdown.ts";
import { shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { typescript } from "./typescript.ts";

export const CHECK_KINDS: readonly RunnableKind[] = [shell, typescript, trace, markdown];

export function kindOf({ kind }: Feature): RunnableKind {
  return CHECK_KINDS.find(({ name }) => name === kind) as RunnableKind;
}
