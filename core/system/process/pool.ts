import pMap from 'p-map';

/**
 * Works through jobs a few at a time. After an interrupt or a failure it starts no more, and waits for those under
 * way, so that their processes are stopped and their records closed before anything is cleared away. The results of
 * the jobs that finished are in the order of the jobs.
 */
export async function runPool<Job, Result>(
  jobs: readonly Job[],
  { concurrency, signal }: { concurrency: number; signal: AbortSignal | undefined },
  work: (job: Job) => Promise<Result>,
): Promise<Result[]> {
  const errors: unknown[] = [];
  const attempt = async (job: Job) => {
    try {
      if (!signal?.aborted && errors.length === 0) return [await work(job)];
    } catch (error) {
      if (!signal?.aborted) errors.push(error);
    }
    return [];
  };
  const results = await pMap(jobs, attempt, { concurrency });
  if (errors.length > 0) throw errors[0];
  return results.flat();
}
