import { createRequire } from 'node:module';
import type { Builder } from 'junit-report-builder';
import { groupBy } from '../../base/lists.ts';
import type { Presentation } from './document.ts';
import { plain } from './plain.ts';

export function toJunit({ title, cases }: Presentation): string {
  // The builder is slow to load and seldom needed, so it stays out of the bundle.
  const junit: Builder = createRequire(import.meta.url)('junit-report-builder');
  const builder = junit.newBuilder().name(plain(title));
  for (const [name, members] of groupBy(cases(), ({ suite }) => plain(suite))) {
    const suite = builder.testSuite().name(name);
    for (const { seconds, failure, error, skipped, details, ...member } of members) {
      const testCase = suite.testCase().className(name).name(plain(member.name));
      if (seconds !== undefined) testCase.time(seconds);
      if (failure) testCase.failure(plain(failure));
      if (error) testCase.error(plain(error));
      if (skipped) testCase.skipped();
      // The details go in a CDATA section, where the builder escapes only the first `]]>`.
      if (details) testCase.standardOutput(plain(details).replaceAll(']]>', ']] >'));
    }
  }
  return `${builder.build()}\n`;
}
