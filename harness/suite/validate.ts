import type * as z from "zod/mini";
import { Refusal, unknownName } from "../model/refusal.ts";

const MOST_FAULTS = 50;

/** Holds a user's value to a schema. A schema's own `error` says what was expected, in place of the type. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, file: string): T {
  const parsed = schema.safeParse(value, { reportInput: true, error: expectation });
  if (parsed.success) return parsed.data;
  throw new Refusal(
    parsed.error.issues
      .slice(0, MOST_FAULTS)
      .map((issue) => `${file}: ${describe(issue)}`)
      .join("\n"),
  );
}

function expectation(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = Object.keys((issue.inst as z.ZodMiniObject).shape).filter((key) => key !== "$schema");
      return issue.keys
        .slice(0, MOST_FAULTS)
        .map((key) => unknownName("key", key, known))
        .join("; ");
    }
    case "invalid_type":
      return (
        { array: "a list", object: "an object", record: "an object", string: "text" }[String(issue.expected)] ??
        `a ${issue.expected}`
      );
    case "invalid_value":
      return issue.values.map((value) => JSON.stringify(value)).join(" or ");
    case "too_small":
      return issue.origin === "number"
        ? `${issue.inclusive ? "at least" : "above"} ${issue.minimum}`
        : "something that is not empty";
    case "invalid_key":
      return `a key that is ${issue.issues[0]?.message}`;
    default:
      return "another value";
  }
}

function describe(issue: z.core.$ZodIssue): string {
  const where = issue.path.length > 0 ? `"${issue.path.join(".")}"` : "the file";
  if (issue.code === "unrecognized_keys")
    return issue.path.length > 0 ? `in ${where}: ${issue.message}` : issue.message;
  const found = issue.input === undefined ? "nothing" : JSON.stringify(issue.input).slice(0, 80);
  return `${where}: expected ${issue.message}, found ${found}`;
}
