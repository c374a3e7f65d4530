import * as z from 'zod';
import { InputError, parseInput } from '../core/base/errors.ts';
import { unknownName } from '../core/base/text.ts';

/** A schema for each option. The compiler asks for an entry whenever a function gains an option. */
export type OptionSchemas<Options> = Record<keyof Options, z.ZodType>;

/** Checks the options of a call from plain JavaScript, where a mistyped name would otherwise change the answer unseen. */
export function checkOptions<Options extends object>(
  functionName: string,
  schemas: OptionSchemas<Options>,
  options: Options | undefined,
): Options {
  const given = options ?? ({} as Options);
  if (typeof given !== 'object' || Array.isArray(given))
    throw new InputError(`The options of ${functionName} must be an object. Put each value under its name.`);
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(schemas, name));
  if (unknown !== undefined) throw unknownName(unknown, Object.keys(schemas), `${functionName} option`);
  parseInput(z.object(schemas).partial(), given, `An option of ${functionName}`);
  return given;
}

/** Checks an argument that comes before the options. */
export function checkArgument<Value>(subject: string, schema: z.ZodType, value: Value): Value {
  parseInput(schema, value, subject);
  return value;
}
