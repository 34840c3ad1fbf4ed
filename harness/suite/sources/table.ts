import { agentFileKinds } from "./agent-files.ts";
import { agents } from "./agents.ts";
import { bin } from "./bin.ts";
import { doc } from "./doc.ts";
import { featureFiles } from "./feature.ts";
import type { SourceKind } from "./kind.ts";
import { readme } from "./readme.ts";
import { upstream } from "./upstream.ts";

/** In the order in which their rows are added to a ledger. */
export const SOURCE_KINDS: readonly SourceKind[] = [
  bin,
  featureFiles,
  readme,
  agents,
  ...agentFileKinds,
  doc,
  upstream,
];
