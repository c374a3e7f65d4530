// A gate runs in every job, so it is loaded without the other workflows.
export { describeStoredRecords } from '../../core/store/stored.ts';
export { gate } from '../../core/workflows/gate/gate.ts';
export { gateSince, snapshot } from '../../core/workflows/gate/since.ts';
