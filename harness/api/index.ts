export type { Finding } from "../model/finding.ts";
export type * from "../model/session.ts";
export type { Profile } from "../model/suite.ts";
export type { Assertion, ClaimBuilder, Pattern, Subject } from "./claim.ts";
export type { Background, Ran, Runner, RunOptions } from "./commands.ts";
export type { Check } from "./context.ts";
export { type FeatureDefinition, type FeatureOptions, feature } from "./feature.ts";
export type { Repo, RepoOptions } from "./repo.ts";
export type * from "./session.ts";
