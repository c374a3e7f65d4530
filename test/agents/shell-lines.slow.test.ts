import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { inspect } from '../../index.ts';

const { runs, scorecards } = await inspect(['fixtures']);

describe.skipIf(!which.sync('jq', { nothrow: true }) && !process.env.CI)('the shell lines that reports print', () => {
  test.each(scorecards.filter(({ agent }) => agent.version !== '0.172.0'))(
    'say what the scorecard of $key says, on every record',
    (card) => {
      for (const run of runs.filter(({ agent }) => JSON.stringify(agent) === JSON.stringify(card.agent))) {
        const fields = [...new Map(run.audit.fields.map((field) => [field.shell, field])).values()];
        const script = [
          `status=${run.ending.exitCode ?? 137}`,
          ...fields.map(({ shell }) => `${shell} >/dev/null; echo $?`),
          card.messageLine,
        ].join('\n');
        const lines = execaSync('sh', ['-c', script], { cwd: run.source, reject: false }).stdout.split('\n');
        expect(lines.slice(0, fields.length), run.source).toEqual(
          fields.map(({ holds }) => (holds ? '0' : expect.stringMatching(/^[14]$/))),
        );
        if (run.signals.prose.text) expect(lines.at(-1), run.source).toBe(run.signals.prose.text);
      }
    },
  );
});
