import { audit } from './audit.ts';
import { compare } from './compare.ts';
import { diff } from './diff.ts';
import { discover } from './discover.ts';
import { gate } from './gate.ts';
import { inspect } from './inspect.ts';
import { snapshot } from './snapshot.ts';
import { builds, records } from './stored.ts';

export const commands = [compare, audit, gate, snapshot, inspect, diff, discover, builds, records];
