import { expect, test } from 'vitest';
import { makeRepo, put, reported } from '../support/index.ts';
import { say, userWithAgents, write } from '../support/model.ts';

const args = ['compare', '--agent', 'claude:json', '--tasks', 'tasks.yaml', '--out', 'runs'];

test('a second compare repeats a run that had no login, then reuses it until the code moves', async () => {
  const noLogin = { op: 'fail', status: 401, message: 'Not logged in' };
  const { env } = await userWithAgents(['claude'], ({ nth }) =>
    nth === 0 ? [noLogin] : [write('a.txt'), say('Done.')],
  );
  const cwd = put(makeRepo(), { 'tasks.yaml': '- Go\n' });
  const again = async () => {
    const { report, stderr } = await reported(args, { cwd, env });
    return `${report.runs.map(({ verdict }) => verdict)}, ${stderr.includes('will follow') ? 'ran' : 'reused'}`;
  };
  expect([await again(), await again()]).toEqual(['broke, ran', 'broke,changed, ran']);
  put(cwd, { 'tasks.yaml': '# A comment\n- Go\n' });
  expect(await again()).toBe('broke,changed, reused');
  put(cwd, { 'README.md': 'Edited' });
  expect(await again()).toBe('changed, ran');
});
