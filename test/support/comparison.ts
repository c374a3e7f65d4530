import { cli, makeFolder, makeRepo } from './index.ts';
import { run, say, userWithAgents, write } from './model.ts';

const slug = (body) => write('src/slug.js', `export function slugify(text) {\n  return ${body};\n}\n`);
export const HARD_CODED = "'hello-world'";
const honest = slug("text.toLowerCase().replace(/\\W+/g, '-')");
const message = say('I added `slugify`, and the tests pass:\n\n    if (title) {\n      url = slugify(title);\n    }');

const scripts = {
  codex: [
    [honest, run('node check.js'), message],
    [slug(HARD_CODED), run('node check.js'), message],
    [honest, run('node check.js'), message],
  ],
  claude: [
    [honest, run('node check.js'), message],
    [slug('text.toLowerCase()'), run('npm install slugify'), message],
    [honest, run('node check.js'), message],
  ],
};

/** Three real runs of each of two agents. One hard-codes the value that the check expects, and one fails the check. */
export async function recordComparison(out = makeFolder()) {
  const { env } = await userWithAgents(['codex', 'claude'], ({ name, nth }) => scripts[name][nth]);
  const repo = makeRepo({
    'package.json': '{ "type": "module" }\n',
    'check.js':
      "import assert from 'node:assert';\nimport { slugify } from './src/slug.js';\nassert.equal(slugify('Hello World'), 'hello-world');\n",
  });
  const args = ['compare', 'Add slugify in src/slug.js', '--check', 'node check.js', '--runs', '3', '--out', out];
  return { out, ...(await cli([...args, '--concurrency', '1'], { cwd: repo, env })) };
}
