import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { once } from "../model/once.ts";

const mapOf = once((file) =>
  existsSync(`${file}.map`) ? new SourceMap(JSON.parse(readFileSync(`${file}.map`, "utf8"))) : undefined,
);

/** Names the source in place of the bundle. Node would not, since the command is started from a cache of its own. */
export function sourceStack(stack: string): string {
  return stack.replace(
    /(\/[^\n(]*\/dist\/program-\w+\.js):(\d+):(\d+)/g,
    (place, file: string, line: string, column: string) => {
      const entry = mapOf(file)?.findEntry(Number(line) - 1, Number(column) - 1);
      return entry && "originalSource" in entry
        ? `${entry.originalSource.replace("../", "")}:${entry.originalLine + 1}`
        : place;
    },
  );
}
