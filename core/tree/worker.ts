import { workerData } from 'node:worker_threads';
import { measureRows } from './measure-rows.ts';

measureRows(workerData);
