import { randomUUID } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { GateResult } from '../core/model/schemas/results.ts';
import { escapeCiCommands, oneLine, plain } from '../core/render/formats/plain.ts';
import { render } from '../core/render/render.ts';
import { mergeByCause } from '../core/render/views/run/findings.ts';

// Outputs are passed on in environment variables, and Linux starts no program that has one over 128 KB.
const MOST_OUTPUT_BYTES = 100_000;

/**
 * The agent's output passes through untouched, so the runner is told to obey no commands until the returned function is
 * called.
 */
export function suspendCommands(): () => void {
  const token = randomUUID();
  process.stderr.write(`::stop-commands::${token}\n`);
  return () => void process.stderr.write(`\n::${token}::\n`);
}

export function reportToGithub(result: GateResult): void {
  const { run, passed, reason } = result;
  const { GITHUB_OUTPUT, GITHUB_STEP_SUMMARY } = process.env;
  const paths = (run.tree?.changes ?? []).map(({ path }) => `${plain(path).replaceAll('\n', '\\n')}\n`);
  const files = saveOutput(run.source, 'changed-files', paths.join(''));
  const message = saveOutput(run.source, 'final-message', plain(run.signals.prose.text ?? ''));
  const outputs = {
    passed: String(passed),
    verdict: run.verdict,
    retryable: String(run.retryable),
    'changed-count': String(paths.length),
    // Half a path would name another file.
    'changed-files': files.start.slice(0, Math.max(files.start.lastIndexOf('\n'), 0)),
    'changed-files-path': files.path,
    'final-message': message.isCut ? `${message.start}… [cut: see final-message-path]` : message.start,
    'final-message-path': message.path,
    records: dirname(run.source),
  };
  const end = randomUUID();
  const entries = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value}\n${end}\n`);
  if (GITHUB_OUTPUT) appendFileSync(GITHUB_OUTPUT, entries.join(''));
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, render(result, 'markdown'));

  if (!passed) annotate('error', `agent-envelope: ${run.verdict}`, `The gate failed: ${reason}.`);
  for (const { id, message, advice, paths } of mergeByCause(run.findings)) {
    const file = paths.find((path) => run.tree?.changes.some((change) => change.path === path));
    annotate(passed ? 'notice' : 'warning', id, `${message}\n${advice}`, file);
  }
}

/** Writes a text whole into the record folder, and gives as much of its start as a step output can hold. */
function saveOutput(folder: string, name: string, text: string) {
  const path = join(folder, `${name}.txt`);
  writeFileSync(path, text, { mode: 0o600 });
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MOST_OUTPUT_BYTES));
  const isCut = read < text.length;
  if (isCut)
    annotate('warning', `${name} is cut`, `The output holds the first 100 KB. Read ${name}-path for all of it.`);
  return { path, start: text.slice(0, read), isCut };
}

function annotate(level: string, title: string, message: string, file?: string) {
  const property = (value: string) => oneLine(value).replace(/[%:,]/g, encodeURIComponent);
  const text = escapeCiCommands(plain(message)).replace(/[%\n]/g, encodeURIComponent);
  process.stderr.write(`::${level} title=${property(title)}${file ? `,file=${property(file)}` : ''}::${text}\n`);
}
