import * as z from 'zod';
import { parseJson } from '../../base/json.ts';

export type Json = z.infer<ReturnType<typeof z.json>>;

const lenient = <Type extends z.ZodType>(schema: Type) => schema.optional().catch(undefined);
const plainParts = z.object({
  type: lenient(z.union([z.string(), z.array(z.string())])),
  enum: lenient(z.array(z.json())),
  const: z.json().optional(),
  default: z.json().optional(),
  minimum: lenient(z.number()),
  maximum: lenient(z.number()),
  required: lenient(z.array(z.string())),
});

/** The parts of a JSON Schema that say what to send. */
export interface Schema extends z.infer<typeof plainParts> {
  properties?: Record<string, Schema> | undefined;
  items?: Schema | undefined;
  anyOf?: Schema[] | undefined;
}
const schemaSchema: z.ZodType<Schema> = z.lazy(() =>
  plainParts.extend({
    properties: lenient(z.record(z.string(), schemaSchema.catch({}))),
    items: lenient(schemaSchema),
    anyOf: lenient(z.array(schemaSchema)),
  }),
);

/** A tool as the agent describes it to the model. A tool with no schema takes free text. */
export interface OfferedTool {
  name: string;
  schema: Schema | undefined;
}

const declaration = z.looseObject({ name: z.string(), type: z.string().optional() });

/** The tools in a request. Each protocol nests them in its own way, but all under a field named `tools`. */
export function toolsIn(body: string): OfferedTool[] {
  const search = (value: unknown, isWithinTools: boolean): OfferedTool[] => {
    if (!(value instanceof Object)) return [];
    const tool = isWithinTools ? declaration.safeParse(value).data : undefined;
    const schema = tool?.parameters ?? tool?.input_schema ?? tool?.parametersJsonSchema;
    if (tool && (schema || tool.type === 'custom'))
      return [{ name: tool.name, schema: schemaSchema.safeParse(schema).data }];
    return Object.entries(value).flatMap(([key, child]) => search(child, isWithinTools || key === 'tools'));
  };
  return search(parseJson(body), false);
}

/** The schema itself, or the first of its alternatives, with one type in lower case. */
export function simplify(schema: Schema): Schema & { type: string } {
  const chosen = schema.anyOf?.find(({ type }) => type !== 'null') ?? schema;
  const type = [chosen.type ?? []].flat().find((name) => name !== 'null') ?? (chosen.properties ? 'object' : 'string');
  return { ...chosen, type: type.toLowerCase() };
}

/** A tool on one line, as in `edit(path, edits: [{old, new}], limit?)`. */
export function signatureOf({ name, schema }: OfferedTool): string {
  const shapeOf = ({ items, properties }: Schema): string =>
    items ? `[${shapeOf(simplify(items)) || '…'}]` : properties ? `{${listOf({ properties })}}` : '';
  const listOf = ({ properties = {}, required }: Schema) =>
    Object.entries(properties)
      .map(([key, child]) => {
        const shape = child.enum?.join('|') ?? shapeOf(simplify(child));
        return `${key}${required?.includes(key) === false ? '?' : ''}${shape && `: ${shape}`}`;
      })
      .join(', ');
  return `${name}(${schema ? listOf(schema) : 'free text'})`;
}
