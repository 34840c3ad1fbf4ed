/** One line of the doctor. */
export interface Finding {
  level: "ok" | "warn" | "not ok";
  text: string;
}
