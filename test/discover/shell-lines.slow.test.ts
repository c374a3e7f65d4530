import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { discoverIn } from '../../core/analysis/discover/discover.ts';
import { readRecordsIn } from '../../core/workflows/compare/plan.ts';
import { builds, reported } from '../support/index.ts';

const discovered = async (build) => (await discoverIn(readRecordsIn(`fixtures/${builds[build]}`))).discovery;

test.skipIf(!which.sync('jq', { nothrow: true })).each(['codex', 'oldCodex', 'claude', 'geminiJson', 'opencode'])(
  'each line that it prints for %s is right and wrong just where it says',
  async (build) => {
    const { signals, scenarios } = await discovered(build);
    const { runs } = (await reported(['inspect', `fixtures/${builds[build]}`])).report;
    for (const [signal, [best]] of Object.entries(signals).filter(([, found]) => found.length > 0)) {
      const isRight = (run) =>
        (execaSync('sh', ['-c', best.shell], { cwd: run.source, reject: false }).exitCode === 0) ===
        run.audit.truth[signal];
      expect(runs.filter(isRight).map(({ scenario }) => scenario)).toEqual(
        scenarios.filter((name) => best.right.includes(name)),
      );
    }
    expect(
      JSON.stringify(
        Object.values(signals)
          .flat()
          .map(({ shell }) => shell),
      ),
    ).not.toMatch(/report\.txt|utils|slugify|_id\b|\d{4}/);
  },
);
