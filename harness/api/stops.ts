/** Stops a check with a message of ours, which needs no stack trace. */
export class CheckStopped extends Error {}

/** Stops a check that this machine cannot answer. */
export class CheckSkipped extends Error {}
