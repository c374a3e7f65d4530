#!/usr/bin/env node
// Compiling the program would take longer than a short run of it, so it is loaded with a code cache that the build
// left. V8 turns down a cache from another version of itself, and then compiles as usual.
import fs = require('node:fs');
import url = require('node:url');
import vm = require('node:vm');

const filename = `${__dirname}/program.cjs`;
const cache = `${__dirname}/${process.argv.includes('gate') ? 'gate' : 'inspect'}.cache`;
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new vm.Script(fs.readFileSync(filename, 'utf8'), { filename, cachedData });

// Code from a cache cannot use `import()`, which plug-ins need, so it is handed ours.
const program = script.runInThisContext()(require, url.pathToFileURL(filename).href, (path: string) => import(path));
if (require.main === module) program.main(process.argv.slice(2));

export = { program, saveCache: () => fs.writeFileSync(cache, script.createCachedData()) };
