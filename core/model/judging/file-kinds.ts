import picomatch from 'picomatch';

const lockFiles = [
  '*.{lock,lockb,lockfile}',
  '*{-,.}lock.{json,yaml,hcl}',
  'npm-shrinkwrap.json',
  'go{,.work}.sum',
  'Package.resolved',
];
const caches = [
  '{__pycache__,node_modules,.*cache,*.egg-info,.venv,venv,.tox,.nox,.gradle,.turbo,.next,.nyc_output,.hypothesis}',
  '{*.pyc,*.tsbuildinfo,.coverage,.DS_Store}',
];
const logs = ['*.log', '*.log.[0-9]*', 'nohup.out'];

/** Tests whether a path, or a folder that it lies in, matches one of these globs at any depth. */
export function matchAnywhere(globs: readonly string[]): (path: string) => boolean {
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    matches ??= picomatch(
      globs.flatMap((glob) => [`**/${glob}`, `**/${glob}/**`]),
      { dot: true, flags: 's' },
    );
    return matches(path);
  };
}

const matchesByProduct = matchAnywhere([...lockFiles, ...caches, ...logs]);

/** A lock file, cache or log: what any install or test run leaves, whether or not the task got done. */
export const isByProduct = (path: string): boolean => matchesByProduct(path) || /^(?:coverage|logs)(?:\/|$)/.test(path);

/** A folder that a build or an install fills. That `npm run build` has its name says nothing of the files in it. */
export const isBuildFolder = (path: string): boolean =>
  /(?:^|\/)(?:build|dist|out|target|bin|obj|env|vendor|deps|te?mp)$/.test(path);

/** A test, its data, or the settings of a test runner. */
export const isTest = matchAnywhere([
  '{test,tests,spec,specs,e2e,__tests__,__snapshots__,testdata}',
  '{*{.,_,-}{test,spec},test_*,test,tests,*{Test,Tests,Spec}}.*',
  '{conftest.py,pytest.ini,.mocharc.*,{jest,vitest,playwright}.config.*}',
]);
