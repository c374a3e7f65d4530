import { defineConfig } from 'vitest/config';

const project = (name: string, include: string, options = {}) => ({
  extends: true as const,
  test: { name, include: [include], ...options },
});

export default defineConfig({
  test: {
    // These run real agent binaries, on machines of any speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    // Each test file would otherwise compile the source again on every run.
    experimental: { fsModuleCache: true },
    maxConcurrency: 2,
    server: { deps: { external: [/\/dist\/(?:lib|shared)\//] } },
    globalSetup: 'test/support/install.ts',
    setupFiles: 'test/support/setup.ts',
    projects: [
      project('main', 'test/**/*.test.ts', {
        exclude: ['**/*.slow.test.ts', 'test/browser/**', 'test/package/**'],
        // Loading the source again for each file would cost more than most files' tests.
        isolate: false,
        unstubEnvs: true,
        // The library runs git in the tests' own process, where the settings of whoever runs them must play no part.
        env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', XDG_CONFIG_HOME: '/nonexistent' },
      }),
      project('agents', 'test/**/*.slow.test.ts'),
      project('browser', 'test/browser/*.test.ts'),
      project('package', 'test/package/*.test.ts'),
    ],
  },
});
