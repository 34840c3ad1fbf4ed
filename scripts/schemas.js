// Writes the JSON Schemas into schemas/, or into the folder given.
// Those of the config and of traces come from the validators that read them, and that of result.json from its type.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { register } from "tsx/esm/api";
import ts from "typescript";
import { toJSONSchema } from "zod/mini";

const root = fileURLToPath(new URL("..", import.meta.url));
const target = process.argv[2] ?? join(root, "schemas");
const $schema = "http://json-schema.org/draft-07/schema#";

register();
const { configSchema } = await import("../harness/suite/config.ts");
const { traceSchema } = await import("../harness/suite/trace.ts");
const fromZod = (schema) => toJSONSchema(schema, { target: "draft-7", io: "input" });

const schemas = {
  config: { title: "verify.config.json", ...fromZod(configSchema) },
  trace: { title: "traces/<name>.json", ...fromZod(traceSchema) },
  result: { title: "result.json", ...fromType("harness/model/result.ts", "RunResult") },
};
mkdirSync(target, { recursive: true });
for (const [name, schema] of Object.entries(schemas))
  writeFileSync(join(target, `${name}.schema.json`), `${JSON.stringify({ $schema, ...schema }, null, 2)}\n`);

/** Objects stay open, since a later version may add keys within the same `format`. */
function fromType(path, name) {
  const options = { strict: true, lib: ["lib.es5.d.ts"], types: [], module: ts.ModuleKind.NodeNext };
  const program = ts.createProgram([join(root, path)], options);
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(join(root, path))));

  const convert = (type) => {
    for (const kind of ["String", "Number", "Boolean"])
      if (type.flags & ts.TypeFlags[kind]) return { type: kind.toLowerCase() };
    if (type.isLiteral()) return { const: type.value };
    if (type.flags & ts.TypeFlags.BooleanLiteral) return { const: checker.typeToString(type) === "true" };
    if (checker.isArrayType(type)) return { type: "array", items: convert(checker.getTypeArguments(type)[0]) };
    if (type.isUnion()) {
      const options = type.types.map(convert);
      return options.every((one) => "const" in one)
        ? { enum: options.map((one) => one.const).sort() }
        : { anyOf: options };
    }
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)))
      throw new Error(`no schema for the type ${checker.typeToString(type)}`);
    const members = type.getProperties();
    const values = type.getStringIndexType();
    return {
      type: "object",
      properties: Object.fromEntries(members.map((member) => [member.name, property(member)])),
      required: members.filter(({ flags }) => !(flags & ts.SymbolFlags.Optional)).map((member) => member.name),
      additionalProperties: values && convert(values),
    };
  };
  const property = (member) => ({
    description: ts.displayPartsToString(member.getDocumentationComment(checker)) || undefined,
    ...convert(checker.getNonNullableType(checker.getTypeOfSymbol(member))),
  });
  return convert(checker.getDeclaredTypeOfSymbol(exported.find((symbol) => symbol.name === name)));
}
