import { resolve } from 'node:path';
import * as z from 'zod';
import { flagValues } from '../../core/agent/flags.ts';
import type { VendorAction } from '../../core/agent/vendor-action.ts';
import { InputError } from '../../core/base/errors.ts';
import { parseJson } from '../../core/base/json.ts';

const VERSION = 'v1.8';
const knownInputs =
  /^(?:prompt(?:-file)?|output-(?:file|schema|schema-file)|openai-api-key|responses-api-endpoint|working-directory|sandbox|codex-(?:version|args|home|user)|model|effort|safety-strategy|allow-[\w-]+)$/;

/** `codex-args` is a JSON list, or words with quotes. Quotes inside a word stay, and nothing is expanded. */
function splitArguments(text: string): string[] {
  if (!text.startsWith('[')) {
    const words = text.matchAll(/[^\s'"]+(?:(["']).*?\1[^\s'"]*)*|(["'])(.*?)\2/gs);
    return [...words].map(([word, _inner, quote, quoted]) => (quote ? (quoted ?? '') : word));
  }
  const list = z.array(z.string()).safeParse(parseJson(text)).data;
  if (!list) throw new InputError('Its input `codex-args` starts with [ and is no JSON list of strings. Correct that.');
  return list;
}

export const action: VendorAction = {
  name: 'openai/codex-action',
  version: VERSION,
  adviceGoes: 'The value of -s is the input `sandbox`, and other flags go in `codex-args`.',
  start({ given, input, inputForArguments, workspace }) {
    if (!given.some((name) => name.startsWith('prompt') && inputForArguments(name))) return undefined;
    const newer = given.filter((name) => !knownInputs.test(name));
    if (newer.length > 0)
      throw new InputError(
        `${VERSION} of the action has no input ${newer.join(' or ')}, so we cannot tell what that does. Correct it, or rehearse the command itself.`,
      );
    const sandbox = input('safety-strategy') === 'read-only' ? 'read-only' : input('sandbox') || 'workspace-write';
    const [model, home] = [inputForArguments('model'), input('codex-home')];
    const folder = input('working-directory');
    return {
      args: [
        ...['exec', '--skip-git-repo-check', ...(folder ? ['--cd', folder] : []), ...(model ? ['--model', model] : [])],
        ...splitArguments(inputForArguments('codex-args')),
        ...['--sandbox', sandbox],
      ],
      ...(home && !home.startsWith('~') && { env: { CODEX_HOME: resolve(workspace, home) } }),
      version: input('codex-version') || undefined,
      notes:
        input('safety-strategy') === 'unprivileged-user'
          ? ['The step runs as another user, whose rights to files are not rehearsed.']
          : [],
    };
  },
  // The action always passes a sandbox, which outranks every permission profile.
  canPass: (args) => flagValues(args, ['-s', '--sandbox']).length === 1,
};
