#!/usr/bin/env node
// Starts the bundled program from V8's code cache, which saves most of the time that compiling it takes.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

// The build puts in a name that changes with the content, so a cache never meets other code.
const program = join(__dirname, "__PROGRAM__");
// Another version of Node turns the cache down, and compiles as usual.
const cachedData = readFileSync(`${program}.cache`);
const script = new Script(readFileSync(program, "latin1"), { filename: program, cachedData });
script.runInThisContext()(require, pathToFileURL(program).href, (specifier) => import(specifier));
module.exports = script;
