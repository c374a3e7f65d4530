import { InputError } from '../base/errors.ts';
import type { Adapter, LogAdapter } from './types.ts';

/** Completes an adapter that only reads logs. Each function that would start its agent throws a clear error. */
export function withoutLauncher(adapter: LogAdapter): Adapter {
  const refuse = (): never => {
    throw new InputError(
      `The adapter "${adapter.name}" only reads logs. To run the agent, add \`launch\`, \`permissions\` and \`script\`.`,
    );
  };
  const script = { connect: refuse, write: refuse, edit: refuse, shell: refuse };
  return { bin: adapter.name, launch: refuse, permissions: refuse, script, ...adapter };
}
