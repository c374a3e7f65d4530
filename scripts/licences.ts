import { readdirSync, readFileSync } from 'node:fs';
import { unique } from '../core/base/lists.ts';

/** The licence of each package that these bundled files came from. */
export function listLicences(files: string[]): string {
  const folders = unique(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return folders
    .sort()
    .map((folder) => {
      const texts = readdirSync(folder)
        .filter((name) => /^licen[cs]e/i.test(name))
        .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
      return `${folder.replace(/^.*node_modules\//, '')}\n\n${texts.join('\n') || 'See the package for its licence.\n'}`;
    })
    .join('\n----\n\n');
}
