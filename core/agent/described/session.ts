import { matcher, splitPath, valuesAt } from '../../model/grading/conditions.ts';
import type { Emit } from '../reading.ts';
import { sessionFormat } from '../session-format.ts';
import type { SessionFiles } from '../sessions.ts';
import { homeOf } from '../settings.ts';
import type { Adapter } from '../types.ts';
import { adapterFrom, formatOf } from './adapter.ts';
import { eachItem, keysOf, prepareRules, readingTableOf, startReader } from './reader.ts';
import type { Description, ReaderRules, Rule } from './schema.ts';
import { fillText } from './template.ts';

/** An agent's session files, described by the same kind of rules as its output. A row that no rule takes is ignored. */
export interface DescribedSession
  extends Pick<ReaderRules, 'recognise' | 'rules'>,
    Pick<SessionFiles, 'companions' | 'subagentFolder' | 'resume'> {
  /** Folders that each begin with a `{VARIABLE}`. The first folder whose variable is set is used. */
  folder: string[];
  /** Rows that may begin a file, and that do not show whose file it is. */
  leading?: ReaderRules['recognise'];
  /** Whose file it is, from the first row that is recognised. */
  identify(field: (name: string) => string | undefined, path: string): { id?: string; parent?: string };
  /** The fields that identify a row, with its time first. A row that a fork copied has the same values. */
  key: [time: string, ...others: string[]];
  /** Takes apart a value that holds several rows. */
  split?(value: unknown): unknown[];
}

/** The adapter of a described agent, with `session` among its formats. */
export function adapterWithSessions(description: Description, session: DescribedSession): Adapter {
  const adapter = adapterFrom(description);
  // Rules for rows that were split apart fit no field of the file itself.
  const tools = session.split ? undefined : description.tools;
  const format = sessionFormat(filesOf(session, description), formatOf({ reader: session, tools }));
  return { ...adapter, formats: { ...adapter.formats, session: format } };
}

const isoTime = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

function filesOf(session: DescribedSession, { tools = {}, reader }: Description): SessionFiles {
  const { folder, recognise, leading = [], key, split = (value) => [value] } = session;
  let prepared: ReturnType<typeof prepareRules> | undefined;
  const ready = () => (prepared ??= prepareRules({ ...session, refusals: reader?.refusals }));
  const rowsOf = (value: unknown) => (Array.isArray(value) ? value.flatMap(split) : split(value));
  const at = (row: unknown, path: string) => valuesAt(row, keysOf(path))[0]?.toString();
  // A rule that wants a field to be unset would apply to a row from which that field was dropped.
  const bars = session.rules.flatMap(({ when }) =>
    Object.keys(when).filter((path) => Object(when[path]).is === 'unset'),
  );
  const table = readingTableOf(tools);
  return {
    ...session,
    tools: table,
    folders(env) {
      const set = Object.entries({ ...env, HOME: homeOf(env) }).filter(([, value]) => value);
      const usable = folder.find((path) => set.some(([name]) => path.startsWith(`{${name}}`)));
      return [fillText(usable ?? '', Object.fromEntries(set))];
    },
    recognise: (value) => rowsOf(value).some(ready().isOwn),
    mayLead: (row) => leading.some((conditions) => matcher(conditions)(row)),
    identify(value, path) {
      const { id = path, parent } = session.identify((name) => at(rowsOf(value)[0], name), path);
      return { id, parent };
    },
    keep(value) {
      const kept = rowsOf(value).flatMap((row) => {
        const rules = ready().rules.filter((rule) => eachItem(row, rule.list).some(rule.applies));
        const proofs = recognise.filter((conditions) => matcher(conditions)(row)).flatMap(Object.keys);
        const paths = [...proofs, ...rules.flatMap(({ given }) => pathsOf(given))];
        return paths.length > 0 ? [pick(row, [...key, ...paths, ...bars].map(splitPath))] : [];
      });
      return kept.length > 1 ? kept : kept[0];
    },
    read(sink, facts) {
      let field: string | undefined;
      let isCopy = false;
      const emit: Emit = (event) => {
        // A fork may have its workspace only in the rows that it copied.
        if (isCopy && event.type !== 'session') return;
        if (event.type === 'call' && event.id && table[event.name]?.kind === 'subagent') sink.link(event.id);
        // A row with no token counts says nothing about usage, and must not be read as zero.
        if (event.type !== 'usage' || event.inputTokens) sink.emit({ field, ...event });
      };
      const reader = startReader(ready(), emit, facts);
      return {
        row(value) {
          for (const row of rowsOf(value)) {
            const [time = '', ...others] = key.map((path) => at(row, path));
            const date = isoTime.test(time) ? time : new Date(Number(time) || time).toJSON();
            isCopy = Boolean(date) && sink.isRepeat([time, ...others].join());
            sink.time = date ?? sink.time;
            field = at(row, 'event.type') ?? at(row, 'type');
            reader.event(row, { stream: 'stdout', line: sink.line });
          }
          return true;
        },
        end() {
          isCopy = false;
          reader.noteUnclear();
        },
      };
    },
  };
}

/** The fields that a rule reads. Each is a text in it, or the name of a condition. */
function pathsOf({ when, result, session, ...others }: Rule): string[] {
  // A record keeps no prompt, and no title made from one.
  const { prompt, title, ...about } = session ?? {};
  const { refused = [], error = [], failed = [], ok = [], ...named } = result ?? {};
  const texts = [named, about, ...Object.values(others)].flatMap((part) => Object.values(part ?? {}).flat());
  const tested = [when, ...refused, ...error, ...failed, ...ok].flatMap(Object.keys);
  return [...tested, ...texts.map(String)].filter((path) => path !== prompt && path !== title);
}

/** A value with only the fields at these paths. */
function pick(value: unknown, paths: string[][]): unknown {
  if (!(value instanceof Object) || paths.some((keys) => keys.length === 0)) return value;
  const below = (name: string) => paths.flatMap(([first, ...rest]) => (first === name ? [rest] : []));
  if (Array.isArray(value)) return value.map((item) => pick(item, below('[]')));
  const wanted = Object.entries(value).filter(([name]) => below(name).length > 0);
  return Object.fromEntries(wanted.map(([name, child]) => [name, pick(child, below(name))]));
}
