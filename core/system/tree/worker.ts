import { parentPort, workerData } from 'node:worker_threads';
import { measureRows } from './measure-rows.ts';

measureRows({ ...workerData, table: { ...workerData.table, paths: workerData.table.paths.split('\0') } });
parentPort?.postMessage('done');
