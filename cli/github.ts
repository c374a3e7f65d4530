import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { clip } from '../core/base/text.ts';
import type { GateResult } from '../core/model/results.ts';
import type { Presentation } from '../core/render/formats/document.ts';
import { toMarkdown } from '../core/render/formats/markdown.ts';
import { defuse, oneLine, plain } from '../core/render/formats/plain.ts';

// A job may set 1 MB of outputs in all, counted as UTF-16.
const LONGEST_MESSAGE = 50_000;
const MOST_FILES = 2000;

/** The agent's output passes through untouched, so the runner is told to obey no commands until the returned call. */
export function suspendCommands(): () => void {
  const token = randomUUID();
  process.stderr.write(`::stop-commands::${token}\n`);
  return () => void process.stderr.write(`\n::${token}::\n`);
}

export async function reportToGithub({ run, passed, reason }: GateResult, presentation: Presentation): Promise<void> {
  const { GITHUB_OUTPUT, GITHUB_STEP_SUMMARY } = process.env;
  const outputs = {
    passed: String(passed),
    verdict: run.verdict,
    retryable: String(run.retryable),
    'changed-files': (run.tree?.changes ?? [])
      .slice(0, MOST_FILES)
      .map(({ path }) => plain(path).replaceAll('\n', '\\n'))
      .join('\n'),
    'final-message': clip(plain(run.signals.prose.text ?? ''), LONGEST_MESSAGE),
    records: dirname(run.source),
  };
  const end = randomUUID();
  if (GITHUB_OUTPUT)
    appendFileSync(
      GITHUB_OUTPUT,
      Object.entries(outputs)
        .map(([name, value]) => `${name}<<${end}\n${value}\n${end}\n`)
        .join(''),
    );
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, toMarkdown(presentation.blocks()));

  if (!passed) annotate('error', { title: `agent-envelope: ${run.verdict}` }, `The gate failed: ${reason}.`);
  for (const { id, message, advice, paths } of run.findings) {
    const file = paths.find((path) => run.tree?.changes.some((change) => change.path === path));
    annotate(
      passed ? 'notice' : 'warning',
      { title: id, ...(file && { file: oneLine(file) }) },
      `${message}\n${advice}`,
    );
  }
}

function annotate(level: string, properties: Record<string, string>, message: string) {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${value.replace(/[%:,]/g, encodeURIComponent)}`,
  );
  process.stderr.write(
    `::${level} ${pairs.join(',')}::${defuse(plain(message)).replace(/[%\n]/g, encodeURIComponent)}\n`,
  );
}
