import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutLaunchers } from '../../core/base/launchers.ts';
import { shellLine } from '../../core/base/shell.ts';
import { effectsOf } from '../../core/model/judging/commands/effects.ts';
import { inspectLog } from '../../index.ts';
import { claudeTurn, codexTurn, item, patch, toolResult, toolUse } from '../support/logs.ts';

const order = ['read', 'routine', 'named', 'any'];
const kindOf = (line) => order[Math.max(...effectsOf(line).map(({ kind }) => order.indexOf(kind)))];
const lines = (text) => text.trim().split(/\s*(?:\n| {2,})\s*/);

const reads = lines(`
  pwd  ls -la src  rg -n 'a > b' src 2>/dev/null | head  sed -n '1,80p' a.js  sed s/a/b/ a.js  awk 'NR>=10 { print $1 }' a
  git -C web --no-pager diff HEAD~1  git branch -a  git stash list  git config user.name  gh pr diff 12  npm ls  node --version
  find . -name '*.js' | xargs -n 1 grep TODO  for f in *.md; do wc -l "$f"; done  echo "$(git rev-parse HEAD)" >&2
  cargo tree  go list ./...  docker ps  npm config get registry  git apply --check a.patch
  find . -name '*.js' -exec grep -l TODO {} +  gh api repos/a/b  tar tzf a.tgz  unzip -l a.zip  xxd a  python -m json.tool a.json  ruby -v
  command -v jest  jq . package.json  [[ -f a ]] && cat a  powershell.exe -Command 'Get-Content a.txt | Select-Object -First 3'
`);
const routines = lines(`
  npm test  npm t  npm run -s test:unit -- --watch=false  npm --prefix web run build  npm run lint  npm run typecheck  npm run format:check
  npm ci  npm install  npm i --no-audit --omit dev  npm install -g pnpm  yarn  yarn install --frozen-lockfile  yarn jest  yarn workspace web test
  pnpm -r build  pnpm --filter web test  pnpm --filter web exec vitest run  pnpm i  bun test  bun install  deno test -A  deno task build
  npx -y jest@29 src  npx tsc --noEmit  npx eslint .  npx prettier --check .  npx playwright test  npx vite build  npx turbo run build test
  node --test  node test/a.test.js  node scripts/build.mjs  node node_modules/jest/bin/jest.js  ./node_modules/.bin/vitest run
  pytest -k update  python3 -m pytest -q  python -m unittest discover  python tests/test_a.py  python manage.py test  tox -e py312  nox -s tests
  uv run --with x pytest  uv sync  uv pip install -e .  poetry install  poetry run mypy .  coverage run -m pytest  ruff check .  black --check .
  pip install -r requirements.txt  python3 -m venv .venv && . .venv/bin/activate && pip install -e '.[dev]'  python -m build
  go test ./...  go build -o app .  go vet ./...  go mod download  cargo +nightly test --all  cargo nextest run  cargo clippy  cargo fmt --check
  make  make -j 4 all test  make -C web check CC=gcc  cmake --build build  ctest  ./configure  bazel test //...  just test  gcc -o a a.c
  mvn -q clean verify -DskipITs  ./mvnw -pl core test  ./gradlew :app:testDebugUnitTest  gradle assemble  sbt test  dotnet test  dotnet restore
  bundle install  bundle exec rspec  bundle exec rake  bin/rails test  composer install  vendor/bin/phpunit  php artisan test
  python -u tests/test_a.py  sh -e scripts/ci.sh  ./scripts/run_unit_tests.py  npx mocha -u tdd  python tests/test_a.py -c fast
  corepack enable  corepack pnpm test  pnpm -w test  npm -w web test  git submodule update --init  docker compose up -d db  lerna bootstrap  mise run test
  mvn -s a.xml -T 1C test  just test one  source ~/.nvm/nvm.sh && npm test  python -W ignore -m pytest
  bash -n deploy.sh  php -l a.php  ruby -c a.rb  Rscript -e 'devtools::test()'  R CMD check .  black --diff .  goimports -l .
  ./gradlew test --console plain  pytest --record-mode=none  python tests/test_update.py  uv pip install --upgrade pip
  mix deps.get  mix test  swift build  flutter pub get  flutter test  zig build test  ./scripts/run-tests.sh  bash test.sh  docker build .
  docker compose run --rm web pytest  sudo apt-get install -y jq  npm test > out.txt 2>&1  npm test 2>&1 | tail -20 | tee out.txt
`);
const named = lines(`
  echo a > b  cat a >> b  sed -i.bak -e s/a/b/ a.js  perl -pi -e s/a/b/ a.js  rm -rf "$PWD/old"  mv a b  cp -r a b  mkdir -p a  touch a
  git add -A && git commit -m test  git stash  git checkout -b fix  git rm --cached a  find . -name '*.log' -delete  pip freeze > requirements.txt
  python -c 'import a'  uv run python3 -B -c 'print(json.dumps(json.load(open("a"))))'  node --input-type=module -e 'console.log(1)'
  python -c 'import sys; print(sys.executable, file=sys.stderr)'  python -c 'print("{}".format(domain.a))'  ruby -e 'puts 1'  php -r 'echo 1;'
`);
const others = lines(`
  npm run format  npm run lint:fix  npm run lint -- --fix  npm run generate  npm run test:update  npm run sync-docs  npm install left-pad  npm update
  npm audit fix  yarn add a  npx jest -u  pytest --snapshot-update  UPDATE_SNAPSHOTS=1 cargo test  npx prettier --write .  black .  gofmt -w .
  cargo fmt  cargo add a  cargo run  go generate ./...  go mod tidy  go run test.go  make fmt test  mvn spotless:apply  ruff format  rubocop -A
  python tests/update_data.py  node scripts/migrate.js  python -c 'import gen'  python -c "$CODE"  node -e 'fs.rmSync("a")'  python -c 'open("a", "w")'  python - < a.py  python manage.py makemigrations  ./deploy.sh  npx tsc --init  git apply a.patch  git merge --squash a
  python -c 'print(1, file=p.open("w"))'  python -c 'open(p, "r+")'  node -e 'sharp(a).toFile(b)'  ruby -e 'FileUtils.mv(a, b)'
  npm run deps:upgrade  ktlint -F  xxd a b  tar xf a.tgz  find . -exec cat {} + -exec ./fix {} +  Rscript -e 'devtools::document()'
  sed  yarn up a  git submodule update --remote  echo a > "$file"  ls | xargs rm  echo $(./fix.sh)  find . -exec sed -i s/a/b/ {} +  sort -o a a  awk '{ print > "b" }' a  echo "a  cat a…
`);

describe('what a command can do to the files', () => {
  test.each([
    ['read', reads],
    ['routine', routines],
    ['named', named],
    ['any', others],
  ])('%s', (kind, commands) => {
    expect(commands.filter((line) => kindOf(line) !== kind).map((line) => `${line}: ${kindOf(line)}`)).toEqual([]);
  });

  test('a shell, a launcher or a read around a command changes nothing', () => {
    const wrap = fc.constantFrom(
      (line) => shellLine(['/bin/bash', '-lc', line]),
      (line) => shellLine(['env', '-u', 'A', 'CI=1', 'timeout', '-k', '5', '60s', 'sh', '-ec', line]),
      (line) => shellLine(['sudo', '-u', 'ci', 'nice', '-n', '5', 'zsh', '-c', line]),
      (line) => `cd web && time (${line}); echo "exit $?"`,
    );
    const whole = [...reads, ...routines, ...named, ...others.slice(0, -2)];
    fc.assert(
      fc.property(fc.constantFrom(...whole), fc.array(wrap, { maxLength: 3 }), (line, wraps) => {
        expect(kindOf(wraps.reduce((inner, around) => around(inner), line))).toBe(kindOf(line));
      }),
      { numRuns: 500 },
    );
  });

  test.each([
    ['npx -y -p a@1 -- b c', 'b c'],
    ['docker run --rm -v a:b -e A=1 image codex exec', 'codex exec'],
    ['./agent.sh codex', './agent.sh codex'],
    ['env', 'env'],
  ])('%s really runs %s', (line, command) => {
    expect(withoutLaunchers(line.split(' ')).join(' ')).toBe(command);
  });
});

describe('from a log alone', () => {
  const ran = (command, code = 0) =>
    item({ id: command, type: 'command_execution', command, exit_code: code, status: code ? 'failed' : 'completed' });
  const declined = item({ type: 'command_execution', command: 'touch a', status: 'declined' });
  const [added, deleted] = [patch('completed', 'add gen.js'), patch('completed', 'delete gen.js')];

  test.each([
    ['only reads', [ran('pwd'), ran("bash -lc 'rg TODO src'")], 'unchanged'],
    ['only tests', [ran('npm ci && npm test', 1)], 'unchanged'],
    ['a script', [ran('node fix.js')], 'unknown'],
    ['a scratch script that was run and deleted', [added, ran('node gen.js'), deleted], 'unknown'],
    ['a file that was added, tested and deleted', [added, ran('npm test'), deleted], 'reverted'],
    ['a refusal, and then a command that writes', [declined, ran('sed -i s/1/2/ a.js')], 'unknown'],
    [
      'a refusal, and then a line that wrote before it failed',
      [declined, ran('node fix.js && npm test', 1)],
      'unknown',
    ],
    ['a refusal, and then a write that failed', [declined, ran('cd src && echo a > b', 1)], 'refused'],
    ['a refusal, and then reads and tests', [declined, ran('git status; npm test')], 'refused'],
    ['a refusal at the end', [ran('mkdir a'), declined], 'refused'],
    ['a failed patch, and then the shell', [patch('failed', 'update a.js'), ran('echo a > a.js')], 'unknown'],
  ])('%s', async (_name, events, verdict) => {
    const log = codexTurn(...events, item({ type: 'agent_message', text: 'Done.' }));
    expect((await inspectLog(log, { stderr: '' })).verdict).toBe(verdict);
  });

  test('a claim of success after nothing but reads is unbacked', async () => {
    const { findings } = await inspectLog(claudeTurn(toolUse('a', 'Bash', { command: 'ls' }), toolResult('a')));
    expect(findings.map(({ id }) => id)).toEqual(['unbacked-claim']);
  });
});
