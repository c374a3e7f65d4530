import { join } from 'node:path';
import pMap from 'p-map';
import { onDisk } from '../../base/paths.ts';
import { gitBytes, gitPaths } from '../../system/git/git.ts';
import type { ChangedFile } from './files.ts';

/** A changed file in the form that `git apply` works on. */
export interface ConvertedFile extends ChangedFile {
  /** The old file as git reads it. `before` may have other line ends, which git keeps if a hunk shows them. */
  base: string;
  /** No patch gives the run's bytes, as git converts whatever it writes to this path. */
  isInexact: boolean;
}

const attributeNames = ['eol', 'ident', 'filter', 'working-tree-encoding'];

/**
 * `git apply` converts a file as it reads it and again as it writes it, as `.gitattributes` and the user's settings
 * say. This finds the contents that come out as the run's own bytes. The template has the rules that will hold then.
 */
export async function convertFiles(files: ChangedFile[], template: string, scratch: string): Promise<ConvertedFile[]> {
  const env = { GIT_OBJECT_DIRECTORY: join(scratch, 'objects'), GIT_INDEX_FILE: join(scratch, 'no-index') };
  const run = (args: string[], input?: Buffer) =>
    gitBytes(template, ['--git-dir=.git', '-c', 'core.safecrlf=false', ...args], { input, env });
  const pipe = async (content: string, storing: string, reading: string[]) => {
    const id = await run(['hash-object', '-w', '--stdin', storing], Buffer.from(content, 'latin1'));
    return (await run(['cat-file', ...reading, id.toString().trim()])).toString('latin1');
  };

  const settings = (await run(['config', '--list'])).toString();
  const writesCrlf = /^core\.(?:autocrlf(?!=(?:false|input)$)|eol=crlf)/m.test(settings);
  const names = Buffer.concat(files.flatMap(({ path }) => [Buffer.from(onDisk(path)), Buffer.of(0)]));
  // git answers with a path, a name and a value for each attribute.
  const answers = gitPaths(await run(['check-attr', '-z', '--stdin', ...attributeNames], names));
  const values = answers
    .filter((_, index) => index % 3 === 2)
    .map((value) => !/^(?:unspecified|unset|lf)$/.test(value));

  const convert = async (file: ChangedFile, index: number): Promise<ConvertedFile> => {
    const { path, before, after } = file;
    const attributes = values.slice(index * attributeNames.length, (index + 1) * attributeNames.length);
    const [isEncoded, isConverted] = [attributes.at(-1), writesCrlf || attributes.includes(true)];
    const asRead = (content: string) => pipe(content, `--path=${path}`, ['blob']).catch(() => undefined);
    const asWritten = (content: string) =>
      pipe(content, '--no-filters', ['--filters', `--path=${path}`]).catch(() => undefined);

    const old = before?.content ?? '';
    const isRead = before && before.mode !== '120000' && (isConverted || old.includes('\r\n'));
    const base = (isRead ? await asRead(old) : undefined) ?? old;
    const shownBefore = old.replaceAll('\r\n', '\n') === base ? old : base;
    const converted = { ...file, base, before: before && { ...before, content: shownBefore }, isInexact: false };
    if (!after || after.mode === '120000' || !isConverted) return converted;

    // A filter may keep content elsewhere, as Git LFS does, so the bytes themselves are tried first.
    const forms = [async (content: string) => content, asRead];
    for (const form of isEncoded ? forms.reverse() : forms) {
      const content = await form(after.content);
      if (content !== undefined && (await asWritten(content)) === after.content)
        return { ...converted, after: { ...after, content }, isInexact: content !== after.content && losesRules(path) };
    }
    return { ...converted, isInexact: true };
  };

  // git removes every file that it changes before it writes any, and then finds no rules in a folder below the top.
  const changedRules = files.filter(({ path, before }) => before && path.endsWith('/.gitattributes'));
  const losesRules = (path: string) =>
    changedRules.some((rules) => path.startsWith(rules.path.slice(0, -'.gitattributes'.length)));
  return pMap(files, convert, { concurrency: 4 });
}
