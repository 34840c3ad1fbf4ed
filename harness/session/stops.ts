/** The machine, the login or a limit ended the session, which says nothing about the product. */
export class EnvironmentFault extends Error {}

/** The primary exited or stopped to ask, or its script did not expect what it sent: the step fails at once. */
export class StepMissed extends Error {}
