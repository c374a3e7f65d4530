import semver from 'semver';
import * as z from 'zod';
import { packageFor } from '../agent/spec.ts';
import type { Adapter } from '../agent/types.ts';
import { InputError } from '../base/errors.ts';
import { unique } from '../base/lists.ts';
import type { Release } from '../model/schemas/history.ts';
import type { Scope } from '../system/process/scope.ts';
import { askNpm, resolveTag } from './install.ts';

/** Each end is a version or a dist-tag. Both belong to the range. */
export interface Range {
  from?: string | undefined;
  to?: string | undefined;
}

export type Listed = Pick<Release, 'version' | 'date'>;

const RECENT_RELEASES = 5;

const listingSchema = z.object({
  // Before npm 12, a list of one version comes as a bare string.
  versions: z.preprocess((versions) => [versions].flat(), z.array(z.string())),
  time: z.record(z.string(), z.unknown()).default({}),
});

/** The releases in a range, oldest first. A prerelease counts only where it is named as an end. */
export async function listReleases(scope: Scope, { name, npm: source }: Adapter, range: Range): Promise<Listed[]> {
  if (!source) throw new InputError(`The adapter names no npm package for ${name}, so its releases cannot be listed.`);
  const resolve = (end: string) => semver.valid(end) ?? resolveTag(scope, source.package, end);
  const [from, to] = [range.from && (await resolve(range.from)), await resolve(range.to ?? 'latest')];
  if (from && semver.gt(from, to)) throw new InputError(`${from} is newer than ${to}. Write ${name}@${to}..${from}.`);

  const packageOf = (version: string) => packageFor(source, version);
  const releases: Listed[] = [];
  for (const listed of unique([from || to, to].map(packageOf))) {
    const { versions, time } = await askNpm(scope, listed, ['name', 'versions', 'time'], listingSchema);
    const wanted = versions
      .filter((version) => semver.valid(version) && packageOf(version) === listed)
      .filter((version) => !semver.prerelease(version) || version === from || version === to)
      .filter((version) => semver.lte(version, to) && (!from || semver.gte(version, from)));
    const dateOf = (version: string) => z.iso.date().safeParse(String(time[version]).slice(0, 10)).data ?? null;
    releases.push(...wanted.map((version) => ({ version, date: dateOf(version) })));
  }
  if (releases.length === 0) {
    throw new InputError(
      `npm has no release of ${name} in that range. To list them: npm view ${source.package} versions`,
    );
  }
  return releases.sort((a, b) => semver.compare(a.version, b.version)).slice(from ? 0 : -RECENT_RELEASES);
}
