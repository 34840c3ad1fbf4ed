/** Stops a check with a message of ours, which needs no stack trace. */
export class CheckStopped extends Error {}

/** Stops a check that this machine cannot answer. */
export class CheckSkipped extends Error {}

/** An assertion is written so that it could not tell right from wrong. That is the check's fault, and not the product's. */
export class AssertionLost extends CheckStopped {
  constructor(
    readonly problem: string,
    readonly cure: string,
  ) {
    super(`${problem}: ${cure}`);
  }
}
