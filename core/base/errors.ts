import type * as z from 'zod';

/** A problem that the user can mend. Its message names the cause and the next step. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Output that cannot be read past some point. What came before it may still be used. */
export class LimitError extends InputError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

const systemAdvice: Record<string, string> = {
  ENOENT: 'does not exist. Check the path.',
  ENOTDIR: 'has a file where a folder should be. Check the path.',
  EEXIST: 'is in the way. Choose another path.',
  EISDIR: 'is a folder. Name a file.',
  EACCES: 'is closed to this user. Check its permissions, or choose another path.',
  EPERM: 'is closed to this user. Check its permissions, or choose another path.',
  EROFS: 'is on a read-only disk. Choose another path.',
  ENOSPC: 'is on a full disk. Free some room, or choose another path.',
  EDQUOT: 'is over its disk quota. Free some room, or choose another path.',
};

/** One line for the user, with advice where the system's own error has none. */
export function explain(error: unknown): string {
  const advice = systemAdvice[String(codeOf(error))];
  if (!advice) return messageOf(error);
  return `${error instanceof Error && 'path' in error ? error.path : 'The output'} ${advice}`;
}

/** Checks outside data against a schema, naming the fields that are wrong. */
export function parseInput<T>(schema: z.ZodType<T>, data: unknown, subject: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 5).map(describeIssue);
  throw new InputError(`${subject} is not valid. ${problems.join('; ')}. Correct that, and try again.`);
}

export function describeIssue({ path, message }: z.core.$ZodIssue): string {
  const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return field ? `${field.replace(/^\./, '')}: ${message}` : message;
}

/** What the work returns, or undefined if it throws. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const succeeds = (work: () => unknown): boolean => orUndefined(() => [work()]) !== undefined;
