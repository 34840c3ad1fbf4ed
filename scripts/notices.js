// The licences of the libraries that the build puts into dist/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const RULE = "=".repeat(78);

/** `inputs` are the bundled files, as esbuild names them. */
export function thirdPartyNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = new Map([...folders].map(noticeOf));
  const head =
    "verify's dist/ folder contains the libraries below. Each is under its own licence, which follows its name.";
  return `${[head, ...[...notices.keys()].sort().map((name) => `${RULE}\n${name}\n\n${notices.get(name)}`)].join("\n\n")}\n`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)(\.|-|$)/i.test(file));
  if (files.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  const lacking = `Its package holds no licence file.${author ? ` Its author is ${author.name ?? author}.` : ""}`;
  return [`${name} ${version} (${license ?? "see below"})`, texts.join("\n\n") || lacking];
}
