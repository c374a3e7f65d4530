// A gate runs in every job, so it is loaded without the other workflows.
export { gate } from '../../core/workflows/gate/gate.ts';
export { gateSince, snapshot } from '../../core/workflows/gate/since.ts';
export { countStoredRecords } from '../../core/workflows/gate/stored-records.ts';
