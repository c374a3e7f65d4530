import * as z from 'zod';
import { InputError, messageOf, parseInput } from '../base/errors.ts';
import { wordsIn } from '../base/text.ts';
import { questions, signalNames } from '../model/names.ts';
import { factsSchema } from '../model/output/facts.ts';
import { toolCallSchema } from '../model/schemas/record.ts';
import { descriptionSchema } from './described/schema.ts';
import { withoutLauncher } from './log-adapter.ts';
import { readEvents } from './reading.ts';
import { type Adapter, type LogAdapter, protocolNames, type Reading, scenarioNeeds, scriptFeatures } from './types.ts';

export const SEE_UPGRADE_STEPS = 'The upgrade step is under "Plug-ins" in the CHANGELOG.md of agent-envelope';

const aFunction = z.custom((value) => typeof value === 'function', 'expected a function');
const functions = (names: string) => Object.fromEntries(wordsIn(names).map((name) => [name, aFunction]));
const optional = (shape: z.ZodRawShape) => z.object(shape).partial().shape;
const word = z.string().regex(/^[a-z][a-z0-9-]*$/, 'expected lower-case letters, digits and hyphens');
const packageName = z.string().regex(/^(@[\w.-]+\/)?\w[\w.-]*$/);
const strings = z.record(z.string(), z.string());
const words = z.array(z.string());

const reading = z.strictObject({
  jsonFlags: z.string(),
  recognise: aFunction,
  read: z.object(
    { tools: z.record(z.string(), z.object({ kind: z.string() })), start: aFunction },
    `expected what readEvents(tools, start) gives, as a reader can no longer fill in the facts itself. ${SEE_UPGRADE_STEPS}`,
  ),
  ...optional({ reject: aFunction, findRefusal: aFunction }),
});

const format = z.strictObject({
  reading,
  signals: z.record(z.enum(signalNames), z.string().nullable()),
  fields: z.array(z.object({ name: z.string(), question: z.enum(questions), shell: z.string(), test: aFunction })),
  files: z.object(functions('folders identify keep read')),
  client: z.object(functions('launch converse')),
  messageLine: z.string(),
  lastEventOf: z.object({ format: z.string(), matches: aFunction }),
});

const scriptSchema = z.strictObject({
  ...functions('connect write edit shell'),
  ...optional(functions('read delete rename patch delegate answer close isMainTurn')),
  protocol: z.enum(protocolNames).optional(),
  features: z.array(z.enum(scriptFeatures)).optional(),
  over: z.string().optional(),
  withoutFlags: z.object({ connect: aFunction, userAgent: z.instanceof(RegExp) }).optional(),
  lacks: z.array(z.enum(scenarioNeeds)).optional(),
  fatalStatuses: z.array(z.number()).optional(),
});

const npm = z.strictObject({
  package: packageName,
  verified: z.string(),
  ...optional({ majors: z.record(z.string(), packageName), node: z.string() }),
});

const adapterSchema = z
  .strictObject({
    ...descriptionSchema.pick({
      name: true,
      title: true,
      leaks: true,
      unconfined: true,
      housekeeping: true,
      hookFiles: true,
    }).shape,
    bin: z.string().min(1),
    formats: z.record(word, format.partial()).refine((all) => Object.keys(all).length > 0, 'expected a format'),
    script: scriptSchema,
    reading: reading.optional(),
    ...functions('launch permissions'),
    ...optional({
      npm,
      ...functions('trust narrowestRule measured findModel'),
      unavailable: strings,
      movesSettingsTo: z.string(),
      lacksReadAccess: z.boolean(),
      forkOf: z.object({ name: word, isOwn: aFunction }),
      description: descriptionSchema,
      rehearsal: z.looseObject({ userSettings: aFunction, projectSettings: words, dropKeys: z.instanceof(RegExp) }),
      outputFlags: words,
      resumeFlags: z.record(z.string(), z.int().nonnegative()),
      resumeDrops: words,
    }),
  })
  .refine(
    (adapter) => Object.values(adapter.formats).every((own) => own.signals || !(own.reading ?? adapter.reading)),
    {
      path: ['formats'],
      message: 'each format needs `signals` once there is `reading`',
    },
  );

const setupSchema = z.strictObject({ args: words, env: strings, files: strings, summary: z.string() }).partial();
const launchSchema = z.strictObject({ args: words, stdin: z.string().optional() });
const callsSchema = z.array(toolCallSchema.strict());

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
      read: readEvents(reading.read.tools, (emit, facts) => {
        const reader = guard('reading.read', z.object({ event: aFunction }), reading.read.start)(emit, facts);
        return {
          ...reader,
          event: guard('reading.read().event', z.boolean(), reader.event),
          end(capture) {
            reader.end?.(capture);
            parseInput(factsSchema, facts, subject('reading.read'));
          },
        };
      }),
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
