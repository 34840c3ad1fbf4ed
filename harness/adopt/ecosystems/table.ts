import { cargo } from "./cargo.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { go } from "./go.ts";
import { node } from "./node.ts";
import { perl } from "./perl.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { shell } from "./shell.ts";

/** Of two commands with one name, the earlier is kept. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, cargo, ruby, perl, shell];
