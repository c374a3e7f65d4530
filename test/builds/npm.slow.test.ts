import { execa } from 'execa';
import semver from 'semver';
import { expect, test } from 'vitest';
import { makeFolder, put, read, sh } from '../support/index.ts';
import { toyRegistry } from './registry.ts';

// npm 12 does not run on the oldest Node that we support. NEWER_NODE names another, and .ci/run sets it.
const node = process.env.NEWER_NODE ?? process.execPath;

test.for(['10.9.10', '11.21.3', '12.2.3'])(
  'npm %s looks up a tag and installs its build',
  async (version, { skip }) => {
    const folder = makeFolder();
    await execa('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', `npm@${version}`]);
    const { engines } = JSON.parse(read(folder, 'node_modules/npm/package.json'));
    const canRun = semver.satisfies((await execa(node, ['--version'])).stdout, engines.node);
    skip(!canRun && !process.env.NEWER_NODE, `Set NEWER_NODE to a Node ${engines.node}`);
    put(folder, {
      'bin/npm': `#!/bin/sh\necho "$1" >> ${folder}/calls\nexec "${node}" ${folder}/node_modules/npm/bin/npm-cli.js "$@"\n`,
    });
    sh(folder, 'chmod +x bin/npm');

    const { audit, cached, env } = await toyRegistry();
    env.PATH = `${folder}/bin:${env.PATH}`;
    expect((await audit('toy@latest')).stderr).toContain('toy 1.0.0');
    expect([cached(), read(folder, 'calls')]).toEqual([['toy@1.0.0'], 'view\ninstall\n']);
    expect((await audit('toy@beta')).stderr).toContain('no dist-tag "beta". Choose from: latest.');
    expect((await audit('toy@9.9.9')).stderr).toMatch(/npm could not get toy-agent@9.9.9.*No matching version/);
  },
);
