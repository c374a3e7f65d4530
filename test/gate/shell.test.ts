import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandsIn, inlineScript, parseShell, shellLine, splitWords, valuesOf } from '../../core/base/shell.ts';

test.each([
  ['a && b | c; d', ['a', 'b', 'c', 'd']],
  ['echo "a; b" 2>&1 || (cd x && ls)', ['echo "a; b" 2>&1', 'cd x', 'ls']],
  ['if [[ -f a ]]; then rm a; fi', ['[[ -f a ]]', 'rm a']],
  ['echo $(a; b) # c; d', ['echo $(a; b)']],
  ['cat > a <<EOF\nrm b; ls\nEOF\npwd', ['cat > a <<EOF', 'pwd']],
])('the commands in %j', (line, commands) => {
  expect(commandsIn(line)).toEqual(commands);
});

test('a command has its variables, its words, and the redirections of its group', () => {
  const [test, tee, date] = parseShell('{ CI=1 npm test -- "$FILE" 2>&1 | tee "log $(date)"; } >> all').commands;
  expect(test).toMatchObject({
    textWithoutRedirections: 'CI=1 npm test -- "$FILE"',
    variables: [{ name: 'CI', value: { value: '1' } }],
    redirections: [{ kind: 'write', target: { value: 'all' } }, { kind: 'descriptor' }],
  });
  expect(test.words.map(({ isLiteral }) => isLiteral)).toEqual([true, true, true, false]);
  expect(tee.pipedFrom).toBe(test);
  expect(date).toMatchObject({ isSubstitution: true, redirections: [] });
});

test('a line with a syntax error is marked', () => {
  expect(['echo "a', 'echo $(if)', 'echo a'].map((line) => parseShell(line).isValid)).toEqual([false, false, true]);
});

test.each([
  [['/bin/bash', '-lc', 'ls'], 'ls'],
  [['sh', '-e', '-o', 'pipefail', '-c', 'ls', 'name'], 'ls'],
  [['bash', 'run.sh', '-c', 'ls'], undefined],
  [['ssh', '-c', 'ls'], undefined],
])('the inline script of %j', (words, script) => {
  expect(inlineScript(words)).toBe(script);
});

test('flags are split without expanding them, and an operator among them is refused', () => {
  expect(splitWords('a=b "c d"\n$HOME *.js')).toEqual(['a=b', 'c d', '$HOME', '*.js']);
  expect(() => splitWords('--allow Bash(git:*)')).toThrow('holds "("');
  expect(() => splitWords('--name "x')).toThrow('not closed');
});

test('words that were quoted are read back as they were', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab =\'"\\$`*?[]{}()<>|&;#~!\n\té') });
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const [command] = parseShell(shellLine(['run', ...words])).commands;
      expect(valuesOf(command.words)).toEqual(['run', ...words]);
      expect(command.words.every(({ isLiteral }) => isLiteral)).toBe(true);
      expect(splitWords(shellLine(words))).toEqual(words);
    }),
    { seed: 1 },
  );
});
