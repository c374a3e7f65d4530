import { createRequire } from 'node:module';
import type { Adapter } from '../core/agent/types.ts';
import type { SignalsData } from '../core/model/schemas/features.ts';

/** The data that `npm run generate` makes from the fixtures. Most commands never need it, so it stays out of the bundle. */
const readData = (): SignalsData => createRequire(import.meta.url)('#signals');

/** Gives an adapter what was measured of its agent's releases. */
export const withMeasurements = (adapter: Adapter): Adapter => ({
  ...adapter,
  measured: () => readData().agents.find(({ name }) => name === adapter.name),
});
