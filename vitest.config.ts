import { defineConfig } from 'vitest/config';

const project = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include: [include], exclude },
});

export default defineConfig({
  test: {
    // These run real agent binaries, on machines of any speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    maxConcurrency: 2,
    globalSetup: 'test/support/install.ts',
    setupFiles: 'test/support/setup.ts',
    projects: [
      project('main', 'test/**/*.test.ts', ['**/*.slow.test.ts', 'test/browser/**', 'test/package/**']),
      project('agents', 'test/**/*.slow.test.ts'),
      project('browser', 'test/browser/*.test.ts'),
      project('package', 'test/package/*.test.ts'),
    ],
  },
});
