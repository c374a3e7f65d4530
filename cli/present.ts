import { writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { explain, InputError } from '../core/base/errors.ts';
import { type Format, type Result, render } from '../core/render/render.ts';
import { makeFolders } from '../core/system/folders.ts';
import { screenOf } from './streams.ts';

const byExtension: Record<string, Format> = {
  '.json': 'json',
  '.md': 'markdown',
  '.xml': 'junit',
  '.html': 'html',
};

export function formatOf(path: string) {
  const format = byExtension[extname(path).toLowerCase()];
  if (!format) throw new InputError(`--report ${path} has no known ending. Use .json, .md, .xml or .html.`);
  return format;
}

export function present(
  result: Result,
  { format, report, verbose }: { format: Format; report: string[]; verbose: boolean },
  stream: NodeJS.WriteStream = process.stdout,
): void {
  stream.write(render(result, format, { ...screenOf(stream), verbose }));
  writeReports(result, report);
}

export function writeReports(result: Result, paths: string[]): void {
  for (const path of paths) {
    const content = render(result, formatOf(path));
    try {
      // The agent may have removed the folder since it was checked, as with `git clean`.
      makeFolders(dirname(path));
      writeFileSync(path, content);
    } catch (error) {
      throw new InputError(`Could not write the report ${path}. ${explain(error)}`);
    }
  }
}
