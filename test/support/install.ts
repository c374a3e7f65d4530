import { install, pinned } from './builds.ts';

/** Every test may use these two builds. One that needs another is in a `.slow.test.ts` file, and installs it. */
export default () => install(pinned.codex, pinned.claude);
