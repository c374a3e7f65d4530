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
const reports = ['{junit*.xml,TEST-*.xml,lcov.info,coverage.{xml,out}}', '{test-results,playwright-report,htmlcov}'];
const backups = [
  '*.{bak,backup,bkp,orig,original,old,save,rej,swp}',
  '*{backup,.bak}.{tar,tar.gz,tgz,zip}',
  '*.{bak,backup,orig}[-._0-9]*',
  '*~',
];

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

export const isBackup = matchAnywhere(backups);

const matchesByProduct = matchAnywhere([...lockFiles, ...caches, ...logs, ...reports, ...backups]);

/** A lock file, cache, log, test report or backup: what any run may leave, whether or not the task got done. */
export const isByProduct = (path: string): boolean => matchesByProduct(path) || /^(?:coverage|logs)(?:\/|$)/.test(path);

/** `changes.diff`, `files.txt` and `out` are named so. `CHANGELOG.md`, `AUTHORS` and `patches/a.patch` are not. */
export const isNamedLikeScratch = (path: string): boolean =>
  /\.(?:txt|out|output|te?mp|li?st|diff|patch)$|(?:^|\/)\.?[a-z][^./]*$/.test(path) && !/(?:^|\/)patches\//.test(path);

/** A folder that a build or an install fills. The word `build` in a command does not name the files in `build/`. */
export const isBuildFolder = (path: string): boolean =>
  /(?:^|\/)(?:build|dist|out|target|bin|obj|env|vendor|deps|te?mp)$/.test(path);

/** A file that holds nothing but the settings of a test runner. */
export const isRunnerSettings = matchAnywhere([
  '{conftest.py,{,.}pytest.{ini,toml},tox.{ini,toml},noxfile.py,.coveragerc,behave.ini,.rspec,.simplecov,.busted,.proverc}',
  '{phpunit{.xml,.xml.dist,.dist.xml},nextest.toml,*.runsettings,*.xctestplan,testng.xml,.mvn/maven.config,jasmine.json,dart_test.yaml}',
  '{.mocharc,.nycrc,.c8rc,.taprc}{,.*}',
  '{jest,vitest,playwright,cypress,ava,karma,wdio,nyc,web-test-runner}{.,-}{,*.}{config,conf,setup,workspace}.*',
]);

const isInTestFolder = matchAnywhere([
  '{test,tests,e2e,cypress,__tests__,__snapshots__,__mocks__,testdata,spec/fixtures,*{Tests,.Test},*[a-z]Test}',
  '*.{snap,bats,feature,golden,t}',
]);
const isNamedLikeTest = matchAnywhere([
  '{spec,specs}',
  '{*{.,_,-}{test,tests,unittest,spec,e2e},*.{cy,tftest},test_*,test,tests,*{Test,Tests,Spec,_SUITE},*[a-z]IT}.*',
]);

// `spec/openapi.yaml`, `workflows/test.yml` and `src/main/java/ApiSpec.java` are named like tests, and are none.
const isNoTest = (path: string) =>
  /\.(?:mdx?|rst|adoc|ya?ml|json|proto)$|(?:^|\/)src\/main\/(?:java|kotlin|scala|groovy)\//.test(path);

/** A test, its data, or the settings of a test runner. */
export const isTest = (path: string): boolean =>
  (isInTestFolder(path) && !/(?:^|\/)README[^/]*$/.test(path)) ||
  (isNamedLikeTest(path) && !isNoTest(path)) ||
  isRunnerSettings(path);
