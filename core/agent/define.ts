import * as z from 'zod';
import { InputError, messageOf, parseInput } from '../base/errors.ts';
import { questions, signalNames } from '../model/names.ts';
import { factsSchema } from '../model/output/facts.ts';
import { descriptionSchema } from './described/schema.ts';
import { type Adapter, grants, type LogAdapter, protocolNames, type Reading, scriptFeatures } from './types.ts';

const aFunction = z.custom<(...args: unknown[]) => unknown>(
  (value) => typeof value === 'function',
  'expected a function',
);
const word = z.string().regex(/^[a-z][a-z0-9-]*$/, 'expected lower-case letters, digits and hyphens');
const packageName = z.string().regex(/^(@[\w.-]+\/)?\w[\w.-]*$/);
const strings = z.record(z.string(), z.string());

const readingSchema = z.strictObject({
  recognise: aFunction,
  reject: aFunction.optional(),
  jsonFlags: z.string(),
  outputEvent: z.string().optional(),
  read: aFunction,
});

const formatSchema = z.strictObject({
  reading: readingSchema.optional(),
  signals: z.record(z.enum(signalNames), z.string().nullable()).optional(),
  fields: z
    .array(z.object({ name: z.string(), question: z.enum(questions), shell: z.string(), test: aFunction }))
    .optional(),
  files: z.object({ folders: aFunction, identify: aFunction, keep: aFunction, read: aFunction }).optional(),
  messageLine: z.string().optional(),
  lastEventOf: z.object({ format: z.string(), matches: aFunction }).optional(),
});

const adapterSchema = z
  .strictObject({
    name: word,
    title: z.string().optional(),
    bin: z.string().min(1),
    npm: z
      .strictObject({
        package: packageName,
        verified: z.string(),
        majors: z.record(z.string(), packageName).optional(),
        node: z.string().optional(),
      })
      .optional(),
    formats: z.record(word, formatSchema).refine((formats) => Object.keys(formats).length > 0, 'expected a format'),
    launch: aFunction,
    permissions: aFunction,
    leaks: z.partialRecord(z.enum(grants), z.string()).optional(),
    unconfined: z.string().optional(),
    lacksReadAccess: z.boolean().optional(),
    forkOf: z.object({ name: word, isOwn: aFunction }).optional(),
    description: descriptionSchema.optional(),
    trust: aFunction.optional(),
    narrowestRule: aFunction.optional(),
    knownGaps: aFunction.optional(),
    rehearsal: z
      .looseObject({ userSettings: aFunction, projectSettings: z.array(z.string()), dropKeys: z.instanceof(RegExp) })
      .optional(),
    findModel: aFunction.optional(),
    outputFlags: z.array(z.string()).optional(),
    housekeeping: z.array(z.string()).optional(),
    resumeFlags: z.record(z.string(), z.int().nonnegative()).optional(),
    resumeDrops: z.array(z.string()).optional(),
    script: z.strictObject({
      protocol: z.enum(protocolNames).optional(),
      features: z.array(z.enum(scriptFeatures)).optional(),
      fatalStatuses: z.array(z.number()).optional(),
      ...Object.fromEntries(['connect', 'write', 'edit', 'shell'].map((name) => [name, aFunction])),
      ...Object.fromEntries(
        ['read', 'delete', 'rename', 'patch', 'delegate', 'answer', 'close', 'isMainTurn'].map((name) => [
          name,
          aFunction.optional(),
        ]),
      ),
    }),
    reading: readingSchema.optional(),
  })
  .refine(
    ({ reading, formats }) => Object.values(formats).every((format) => format.signals || !(format.reading ?? reading)),
    {
      path: ['formats'],
      message: 'each format needs `signals` once there is `reading`',
    },
  );

const setupSchema = z
  .strictObject({ args: z.array(z.string()), env: strings, files: strings, summary: z.string() })
  .partial();
const launchSchema = z.strictObject({ args: z.array(z.string()), stdin: z.string().optional() });
const callsSchema = z.array(
  z.strictObject({
    name: z.string(),
    input: z.union([z.string(), z.record(z.string(), z.unknown())]),
    namespace: z.string().optional(),
  }),
);

/** Lets an adapter that only reads logs stand among the others. Whatever would start its agent says that it cannot. */
function withoutLauncher(adapter: LogAdapter): Adapter {
  const refuse = (): never => {
    throw new InputError(
      `The adapter "${adapter.name}" only reads logs. To run the agent, add \`launch\`, \`permissions\` and \`script\`.`,
    );
  };
  const script = { connect: refuse, write: refuse, edit: refuse, shell: refuse };
  return { bin: adapter.name, launch: refuse, permissions: refuse, script, ...adapter };
}

/** Checks an adapter, and from then on what its functions return, so that a mistake is named by its field. */
export function defineAdapter(given: Adapter | LogAdapter): Adapter {
  const adapter = given.reading && !Object.hasOwn(given, 'launch') ? withoutLauncher(given) : (given as Adapter);
  parseInput(adapterSchema, adapter, 'The adapter');
  const subject = (field: string) => `What \`${field}\` of the adapter "${adapter.name}" gave`;
  const guard =
    <Args extends unknown[], Result>(field: string, schema: z.ZodType, call: (...args: Args) => Result) =>
    (...args: Args): Result => {
      try {
        const result = call(...args);
        parseInput(schema, result, subject(field));
        return result;
      } catch (error) {
        if (error instanceof InputError) throw error;
        throw new InputError(`\`${field}\` of the adapter "${adapter.name}" threw: ${messageOf(error)}`);
      }
    };

  const guardReading = (reading: Reading | undefined): Reading | undefined =>
    reading && {
      ...reading,
      read(facts) {
        const reader = guard('reading.read', z.object({ event: aFunction }), reading.read)(facts);
        return {
          ...reader,
          event: guard('reading.read().event', z.boolean(), reader.event),
          end(capture) {
            reader.end?.(capture);
            parseInput(factsSchema, facts, subject('reading.read'));
          },
        };
      },
    };

  const { script } = adapter;
  const formats = Object.entries(adapter.formats).map(([name, format]) => [
    name,
    { ...format, reading: guardReading(format.reading) },
  ]);
  const steps = Object.entries(script).flatMap(([name, play]) =>
    typeof play === 'function' && name !== 'isMainTurn'
      ? [[name, guard(`script.${name}`, name === 'connect' ? setupSchema : callsSchema, play)]]
      : [],
  );
  return {
    ...adapter,
    launch: guard('launch', launchSchema, adapter.launch),
    permissions: guard('permissions', setupSchema, adapter.permissions),
    ...(adapter.trust && { trust: guard('trust', setupSchema, adapter.trust) }),
    script: { ...script, ...Object.fromEntries(steps) },
    formats: Object.fromEntries(formats),
    reading: guardReading(adapter.reading),
  };
}
