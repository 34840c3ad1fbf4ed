// What a session's files may be meant to say and do not. Each is only a warning.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Feature, Suite } from "../model/suite.ts";
import { findAgentFiles } from "../suite/agent-files.ts";
import { isAmong } from "../suite/code.ts";
import type { Plan, Rules } from "./plan.ts";
import { scriptFileOf } from "./rehearsal/script.ts";

export function slipsOf(rules: Rules, feature: Feature, plan: Plan): string[] {
  const slips = [...misplacedFiles(rules, plan), ...namesakes(rules, plan), ...strayScripts(rules.suite, feature)];
  return slips.map((slip) => `${relative(rules.suite.configDir, feature.file)}: ${slip}`);
}

/** That a file is not in the home says nothing when the agent would write it where it works. */
function misplacedFiles({ suite, profile }: Rules, { steps, workspace }: Plan): string[] {
  if (profile.cloneIsHome && !workspace) return [];
  const { dirs, copy } = suite.config.home;
  const isOfHome = (path = ""): boolean =>
    isAmong([...dirs, ...copy], path) ||
    steps.some(({ until }) => until.some(({ args, negated }) => !negated && args[0] === path));
  return steps.flatMap(({ number, until, never }) =>
    [...never.filter(({ negated }) => !negated), ...until.filter(({ negated }) => negated)]
      .filter(({ predicate, args }) => predicate.form.startsWith("file.") && !isOfHome(args[0]))
      .map(
        ({ text }) =>
          `step ${number}: ${text} looks only in the home; for the agent's own folder, write ${text.replace("file.", "work.")}`,
      ),
  );
}

/** The journal gives only a name, so the workspace's skill would pass for the product's. */
function namesakes({ suite, declared }: Rules, { workspace }: Plan): string[] {
  const theirs = workspace ? findAgentFiles(resolve(suite.dir, workspace)) : [];
  return theirs
    .filter(({ kind, source }) => kind !== "hook" && declared().some((own) => own.source === source))
    .map(
      ({ source, file }) => `its workspace has ${join(workspace ?? "", file)}, which may be used in place of ${source}`,
    );
}

function strayScripts({ tracesDir, features }: Suite, feature: Feature): string[] {
  const own = scriptFileOf(tracesDir, feature);
  const name = basename(own, ".json");
  const ofFeatures = features.map((one) => basename(scriptFileOf(tracesDir, one)));
  return (existsSync(dirname(own)) ? readdirSync(dirname(own)) : [])
    .filter((file) => file.toLowerCase().startsWith(`${name}.break`) && !file.startsWith(`${name}.breaks-`))
    .filter((file) => !ofFeatures.includes(file))
    .map((file) => `rehearsals/${file} is never played; name it ${name}.breaks-<row>.json`);
}
