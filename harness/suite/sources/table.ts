import { agentFileKinds } from "./agent-files.ts";
import { agents } from "./agents.ts";
import { bin } from "./bin.ts";
import { doc } from "./doc.ts";
import { featureFiles } from "./feature.ts";
import { file } from "./file.ts";
import type { SourceKind } from "./kind.ts";
import { readme } from "./readme.ts";
import { sub } from "./sub.ts";
import { upstream } from "./upstream.ts";

/** In the order in which their rows are added to a ledger. */
export const SOURCE_KINDS: readonly SourceKind[] = [
  bin,
  sub,
  featureFiles,
  readme,
  agents,
  ...agentFileKinds,
  doc,
  file,
  upstream,
];
