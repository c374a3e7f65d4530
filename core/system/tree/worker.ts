import { parentPort } from 'node:worker_threads';
import { measureRows } from './measure-rows.ts';

parentPort?.on('message', (job) =>
  measureRows({ ...job, table: { ...job.table, paths: job.table.paths.split('\0') } }),
);
