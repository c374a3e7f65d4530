import { assignmentsAmong, type SimpleCommand } from '../../../base/shell.ts';
import type { Unknowns } from './expressions.ts';
import type { Runner } from './types.ts';

/** After one of these constructs, an assignment or a `cd` may or may not have run. */
const branches = /(?:^|[\s;(])(?:if|case|for|while|until|function)\s|\|\|\s*(?:\{|$)|^\s*\(|\(\)\s*\{/m;

/** The variables and the folder of a step's shell, as its commands change them one by one. */
export class ShellState {
  readonly variables: Record<string, string>;
  /** The folders that the script has changed to, in order. */
  folders: string[] = [];
  readonly #former: string[][] = [];
  readonly #exported: Set<string>;
  readonly #script: string;
  readonly #runner: Runner;
  readonly #unknowns: Unknowns;

  constructor(script: string, given: Record<string, string>, runner: Runner, unknowns: Unknowns) {
    this.variables = { ...given };
    this.#exported = new Set(Object.keys(given));
    this.#script = script;
    this.#runner = runner;
    this.#unknowns = unknowns;
    for (const [, name = ''] of script.matchAll(/\bfor (\w+) in\s/g)) this.#set(name, undefined);
  }

  get exported(): [string, string][] {
    return [...this.#exported].map((name) => [name, this.variables[name] ?? '']);
  }

  /** Notes what a command changes. `words` and `assigned` are expanded already. */
  follow({ text, isSubstitution }: SimpleCommand, [first, ...rest]: string[], assigned: [string, string][]): void {
    const at = this.#script.lastIndexOf(text);
    const [before, after] = [this.#script.slice(0, Math.max(at, 0)), this.#script.slice(at + text.length)];
    const [restOfLine = ''] = after.split(/(?<![&\\] *)\n/);
    const leadsToAgent = this.#runner.adapters.some(({ bin }) => restOfLine.includes(bin));
    if (isSubstitution && !leadsToAgent) return;
    const isCertain = !branches.test(before) && (leadsToAgent || !/&&[\s\\]*$/.test(before));
    const names = rest.filter((word) => /^[A-Za-z_]\w*$/.test(word));

    if (/^(?:cd|pushd|popd)$/.test(first ?? '')) {
      const goesBack = first === 'popd' || rest[0] === '-';
      if (!goesBack) this.#former.push(this.folders);
      const next = goesBack ? this.#former.pop() : [...this.folders, rest[0] ?? '~'];
      this.folders = (isCertain && next) || [this.#unknowns.mark(text)];
    }
    if (/^(?:unset|read|mapfile|readarray)$/.test(first ?? '')) {
      for (const name of names) {
        const isGone = first === 'unset' && isCertain;
        this.#set(name, isGone ? '' : undefined);
        if (isGone) this.#exported.delete(name);
      }
    }
    if (first !== undefined && !/^(?:export|declare|local|readonly)$/.test(first)) return;
    const values = [...assigned, ...assignmentsAmong(rest)];
    for (const [name, value] of values) {
      const isWhole = text.includes(`${name}=`) && !text.includes(`${name}=(`);
      this.#set(name, isWhole && isCertain ? value : undefined);
    }
    if (first === 'export') for (const name of [...names, ...values.map(([one]) => one)]) this.#exported.add(name);
  }

  /** A value that we cannot work out is the one that the user gave, or else unknown. */
  #set(name: string, value: string | undefined) {
    const isKnown = value !== undefined && this.#unknowns.in(value).length === 0;
    const given = isKnown ? undefined : this.#runner.values[`env.${name}`];
    this.variables[name] = given ?? value ?? this.#unknowns.mark(`$${name}`);
  }
}
