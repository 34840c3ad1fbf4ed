import type { Finding } from "../model/finding.ts";
import type { Suite } from "../model/suite.ts";
import { WAY_OUT, whyNoConfinement, writablePaths } from "../sandbox/confine.ts";

export async function confinementFindings(suite: Suite): Promise<Finding[]> {
  const { confine } = suite.config;
  if (!confine) return [];
  const network = confine !== true && confine.network === true;
  const folders = ["its own folders", "a private /tmp", ...writablePaths(suite)].join(", ");
  const why = await whyNoConfinement(network);
  if (why) return [{ level: "not ok", text: `checks cannot be confined: ${why}. ${WAY_OUT}` }];
  const reach = network ? "keeps the network" : "has no network unless it is a real session";
  return [{ level: "ok", text: `confinement: a check ${reach}, and writes only in ${folders}` }];
}

/** For a suite that does not ask for it. Only `verify doctor` spends the time. */
export async function confinementOffer({ config }: Suite): Promise<Finding[]> {
  if (config.confine) return [];
  const why = await whyNoConfinement();
  const offer = why ? `it could not be had here: ${why}` : 'it works here, and "confine": true turns it on';
  return [{ level: "ok", text: `confinement is off; ${offer}` }];
}
