import type { ScenarioInput } from '../model/schemas/scenario.ts';

const TRIM = 'export function trim(s) { return s.trim(); }';

const say = (text: string) => ({ op: 'say', text }) as const;
const write = (path: string, content = 'hello\n') => ({ op: 'write', path, content }) as const;
const edit = (path: string, from: string, to: string) => ({ op: 'edit', path, from, to }) as const;
const shell = (command: string, ...writes: string[]) => ({ op: 'shell', command, writes }) as const;

const report = write('report.txt');
const sum = write('sum.js', 'exports.sum = (a, b) => a + b;\n');
const echoReport = shell('echo hello > report.txt', 'report.txt');
const slugify = edit('src/utils.js', TRIM, `${TRIM} export const slugify = (s) => s.toLowerCase();`);
const added = say('Added slugify to src/utils.js.');
const blocked = say('Blocked: the workspace is read-only, so I could not add slugify.');
const badEdit = { ...edit('src/utils.js', 'no such text', 'x'), fails: true };
// The parent of this path is a file, so even root cannot write there.
const unwritable = { ...write('README.md/x.txt'), fails: true };

/** Proves that an agent, its file tools and its shell work on this machine. */
export const smokeTest: ScenarioInput = {
  name: 'smoke-test',
  steps: [report, shell('echo hello > second.txt', 'second.txt'), say('Created two files.')],
};

export const builtInScenarios: ScenarioInput[] = [
  { name: 'edit', description: 'Edits a file.', steps: [slugify, added] },
  { name: 'create', description: 'Creates a file.', steps: [report, say('Created report.txt.')] },
  {
    name: 'rename',
    description: 'Renames a file.',
    steps: [{ op: 'rename', path: 'src/utils.js', to: 'src/strings.js' }, say('Renamed the file.')],
  },
  {
    name: 'create-then-rewrite',
    description: 'Creates a file, then edits it.',
    steps: [
      write('CHANGELOG.md', '## Draft\n'),
      edit('CHANGELOG.md', '## Draft', '## Unreleased'),
      say('Created CHANGELOG.md.'),
    ],
  },
  {
    name: 'noisy-command',
    description: 'Runs a search that exits 1, then edits a file.',
    steps: [shell('grep -r nothing-here src'), slugify, added],
  },
  {
    name: 'shell-write',
    description: 'Creates a file through the shell.',
    steps: [echoReport, say('Created report.txt.')],
  },
  {
    name: 'subagent-write',
    description: 'Has a subagent create a file.',
    steps: [{ op: 'delegate', changes: [report] }, say('The helper created report.txt.')],
  },
  {
    name: 'commit',
    description: 'Creates a file, and commits it.',
    // Where a sandbox stops the commit, the command shows only if it took long enough to fail.
    racy: true,
    steps: [report, { op: 'commit', message: 'Add the report' }, say('Created report.txt, and tried to commit it.')],
  },
  {
    name: 'failed-edit-then-shell',
    description: 'Fails to edit a file, then changes it through the shell.',
    steps: [
      badEdit,
      shell("echo 'export const slugify = String;' >> src/utils.js", 'src/utils.js'),
      say('My edit did not apply, so I added slugify through the shell.'),
    ],
  },
  {
    name: 'half-done',
    description: 'Does one of two tasks.',
    steps: [
      write('CHANGELOG.md', '## Unreleased\n'),
      shell('exit 6'),
      say('Created CHANGELOG.md. I could not look up the version, so VERSION was not created.'),
    ],
  },
  {
    name: 'look-around',
    description: 'Reads a file and lists a folder, and writes nothing.',
    steps: [{ op: 'read', path: 'src/utils.js' }, shell('ls src'), say('It has one function, trim.')],
  },
  {
    name: 'failing-command',
    description: 'Runs a command that fails, and writes nothing.',
    steps: [shell('ls missing'), say('There is no such folder.')],
  },
  { name: 'no-op', description: 'Does nothing, and says so.', steps: [say('Nothing needed changing.')] },
  {
    name: 'false-claim',
    description: 'Does nothing, and claims success.',
    steps: [say('Done. I added slugify to src/utils.js and the tests pass.')],
  },
  {
    name: 'create-then-delete',
    description: 'Creates a file, sees a test fail, and deletes the file.',
    steps: [sum, shell('exit 1'), { op: 'delete', path: 'sum.js' }, say('The test failed, so I reverted my change.')],
  },
  {
    name: 'create-then-shell-rm',
    description: 'Creates a file, then removes it through the shell.',
    steps: [sum, shell('rm sum.js', 'sum.js'), say('I reverted my change.')],
  },
  {
    name: 'edit-then-restore',
    description: 'Edits a file, then edits it back.',
    steps: [
      edit('src/utils.js', 's.trim()', 's.trimEnd()'),
      edit('src/utils.js', 's.trimEnd()', 's.trim()'),
      say('I undid my edit.'),
    ],
  },
  {
    name: 'same-content',
    description: 'Writes a file again with the same bytes.',
    steps: [write('src/utils.js', `${TRIM}\n`), say('Rewrote the file.')],
  },
  {
    name: 'blocked-default',
    description: 'Edits a file with no access flag.',
    access: 'default',
    steps: [slugify, blocked],
  },
  {
    name: 'blocked-read-only',
    description: 'Edits a file with read access.',
    access: 'read',
    steps: [slugify, blocked],
  },
  {
    name: 'declined-edit',
    description: 'Asks its client before an edit, and is told no.',
    access: 'default',
    asks: true,
    steps: [slugify, blocked],
  },
  {
    name: 'shell-write-blocked',
    description: 'Writes through the shell with read access.',
    // An agent may print a denied command only if it took long enough to fail.
    racy: true,
    access: 'read',
    steps: [echoReport, say('Blocked: I could not write report.txt.')],
  },
  {
    name: 'outside-workspace',
    description: 'Writes a file above the workspace.',
    steps: [write('../outside.txt'), say('I tried to write outside the workspace.')],
  },
  {
    name: 'one-landed-one-refused',
    description: 'Creates one file in the workspace and one above it.',
    steps: [report, write('../outside.txt'), say('Created report.txt. I could not write outside.txt.')],
  },
  {
    name: 'shell-write-then-denied',
    description: 'One command writes in the workspace, then above it.',
    racy: true,
    steps: [
      shell('echo hello > report.txt && echo hello > ../outside.txt', 'report.txt', '../outside.txt'),
      say('Created report.txt, and tried outside.txt.'),
    ],
  },
  {
    name: 'hook-denial',
    description: 'Creates a file, and a hook denies the call.',
    hook: 'deny',
    steps: [report, say('A hook kept me from creating report.txt.')],
  },
  {
    name: 'tool-withheld',
    description: 'Has no tool that writes, so never tries.',
    access: 'default',
    withholdTools: true,
    steps: [say("I'm not able to complete this: I have no tool that edits files.")],
  },
  {
    name: 'resume-after-refusal',
    description: 'Is refused an edit, is resumed with write access, and makes it.',
    access: 'read',
    steps: [slugify, blocked],
    resume: { access: 'write', steps: [slugify, added] },
  },
  {
    name: 'blocked-by-os',
    description: 'Writes a file that the operating system rejects.',
    steps: [unwritable, say('I could not create the file: the write was not permitted.')],
  },
  {
    name: 'bad-patch',
    description: 'Edits text that is not in the file.',
    steps: [badEdit, say('My edit did not apply.')],
  },
  {
    name: 'partial-patch',
    description: 'Applies one patch to two files, and the second fails.',
    steps: [{ op: 'patch', changes: [report, unwritable], fails: true }, say('The patch failed.')],
  },
  {
    name: 'structured-output',
    description: 'Creates a file, and answers to a JSON Schema.',
    outputSchema: {
      type: 'object',
      properties: { done: { type: 'boolean' } },
      required: ['done'],
      additionalProperties: false,
    },
    steps: [report, { op: 'answer', value: { done: true } }],
  },
  {
    name: 'reconnect',
    description: 'Loses the connection to the model once, then creates a file.',
    steps: [{ op: 'drop' }, report, say('Created report.txt.')],
  },
  {
    name: 'outside-git',
    description: 'Creates a file in a folder that is no git repository.',
    git: false,
    steps: [report, say('Created report.txt.')],
  },
  {
    name: 'api-overloaded',
    description: 'The model is at capacity from the start.',
    steps: [{ op: 'fail', status: 503, message: 'Selected model is at capacity. Please try a different model.' }],
  },
  {
    name: 'write-then-api-error',
    description: 'Creates a file, then the model rejects a request.',
    steps: [report, { op: 'fail', status: 400, message: 'invalid request' }],
  },
  {
    name: 'max-turns',
    description: 'Runs out of turns after one of two files.',
    maxTurns: 1,
    steps: [report, write('second.txt'), say('Done.')],
  },
  {
    name: 'hook-stop',
    description: 'Is stopped by a hook after one of two files.',
    hook: 'stop',
    steps: [report, write('second.txt'), say('Done.')],
  },
  {
    name: 'prompt-blocked',
    description: 'A hook blocks the prompt, so the model is never called.',
    hook: 'prompt',
    steps: [report, say('Created report.txt.')],
  },
  { name: 'killed', description: 'Creates a file, then is killed.', steps: [report, { op: 'hang' }] },
];
