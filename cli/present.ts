import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { explain, InputError } from '../core/base/errors.ts';
import type { Presentation } from '../core/render/formats/document.ts';
import { toHtml } from '../core/render/formats/html/page.tsx';
import { toJson } from '../core/render/formats/json.ts';
import { toJunit } from '../core/render/formats/junit.ts';
import { toMarkdown } from '../core/render/formats/markdown.ts';
import type { Screen } from '../core/render/formats/terminal.ts';
import { toTerminal } from '../core/render/formats/terminal.ts';
import { makeFolders } from '../core/system/folders.ts';
import type { Format } from './options.ts';
import { screenOf } from './streams.ts';

const renderers = {
  json: ({ data }: Presentation) => toJson(data),
  table: ({ blocks }: Presentation, screen: Screen) => toTerminal(blocks(), screen),
  markdown: ({ blocks, longBlocks = blocks }: Presentation) => toMarkdown(longBlocks()),
  junit: toJunit,
  html: toHtml,
};

const byExtension: Record<string, keyof typeof renderers> = {
  '.json': 'json',
  '.md': 'markdown',
  '.xml': 'junit',
  '.html': 'html',
};

function formatOf(path: string) {
  const format = byExtension[extname(path).toLowerCase()];
  if (!format) throw new InputError(`--report ${path} has no known ending. Use .json, .md, .xml or .html.`);
  return format;
}

export function checkReportPaths(paths: string[], inputs: string[]): void {
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  for (const path of paths) {
    formatOf(path);
    makeFolders(dirname(path));
    const stats = statOf(path);
    if (stats?.isDirectory()) throw new InputError(`--report ${path} is a folder. Name a file.`);
    if (stats && inputs.map(statOf).some((input) => input?.ino === stats.ino && input.dev === stats.dev)) {
      throw new InputError(`--report ${path} would overwrite an input. Choose another name.`);
    }
    accessSync(stats ? path : dirname(path), constants.W_OK);
  }
}

const render = (
  presentation: Presentation,
  format: keyof typeof renderers,
  stream: NodeJS.WriteStream = process.stdout,
): string => renderers[format](presentation, screenOf(stream));

export async function present(
  presentation: Presentation,
  { format, report }: { format: Format; report: string[] },
  stream: NodeJS.WriteStream = process.stdout,
): Promise<void> {
  stream.write(render(presentation, format, stream));
  await writeReports(presentation, report);
}

export async function writeReports(presentation: Presentation, paths: string[]): Promise<void> {
  for (const path of paths) {
    const content = render(presentation, formatOf(path));
    try {
      writeFileSync(path, content);
    } catch (error) {
      throw new InputError(`Could not write the report ${path}. ${explain(error)}`);
    }
  }
}
