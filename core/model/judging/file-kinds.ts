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

const anywhere = (globs: string[]) => globs.flatMap((glob) => [`**/${glob}`, `**/${glob}/**`]);
const options = { dot: true, flags: 's' };

const matchesByProduct = picomatch([...anywhere([...lockFiles, ...caches, ...logs]), '{coverage,logs}/**'], options);

/** A lock file, cache or log: what any install or test run leaves, whether or not the task got done. */
export const isByProduct = (path: string): boolean => matchesByProduct(path);

/** A folder that a build or an install fills. That `npm run build` has its name says nothing of the files in it. */
export const isBuildFolder = (path: string): boolean =>
  /(?:^|\/)(?:build|dist|out|target|bin|obj|env|vendor|deps|te?mp)$/.test(path);

const matchesTest = picomatch(
  anywhere([
    '{test,tests,spec,specs,e2e,__tests__,__snapshots__,testdata}',
    '{*{.,_,-}{test,spec},test_*,test,tests,*{Test,Tests,Spec}}.*',
    '{conftest.py,pytest.ini,.mocharc.*,{jest,vitest,playwright}.config.*}',
  ]),
  options,
);

/** A test, its data, or the settings of a test runner. */
export const isTest = (path: string): boolean => matchesTest(path);
