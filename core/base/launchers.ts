import { basename } from 'node:path';
import { wordsIn } from './text.ts';

/** A program that only starts another one. */
interface Launcher {
  /** The words that call it. */
  name: string;
  /** The flags that take a value. */
  valued?: string;
  /** How many words stand between its flags and the command, as the duration of `timeout` does. */
  operands?: number;
}

const packageFlags = '-p --package -w --workspace --prefix --filter -F -C --dir --cwd';
const containerFlags = `-v --volume -w --workdir -e --env --env-file -u --user --name --network --mount --platform
  -p --publish -m --memory --cpus --cap-add --cap-drop --security-opt --add-host --tmpfs -l --label --pull`;

const named = (names: string, rest: Omit<Launcher, 'name'> = {}) =>
  names.split(', ').map((name) => ({ name, ...rest }));

const launchers: Launcher[] = [
  ...named('exec, command, builtin, nohup, setsid, unbuffer, chronic, caffeinate, cross-env, valgrind, git bisect run'),
  ...named('bundle exec, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, composer exec'),
  ...named('env', { valued: '-u --unset -C --chdir' }),
  ...named('time', { valued: '-f --format -o --output' }),
  ...named('timeout, gtimeout', { valued: '-s --signal -k --kill-after', operands: 1 }),
  ...named('nice, ionice, stdbuf', { valued: '-n -c -i -o -e' }),
  ...named('sudo, doas', { valued: '-u --user -g --group' }),
  ...named('flock, taskset, direnv exec, rustup run', { operands: 1 }),
  ...named('xargs', { valued: '-n -I -P -L -d -a' }),
  ...named('xvfb-run', { valued: '-s --server-args -n' }),
  ...named('dotenv, env-cmd', { valued: '-e -f' }),
  ...named('npx, pnpx, bunx, bun x, npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx', {
    valued: packageFlags,
  }),
  ...named('uv run, uvx, uv tool run, pipx run', {
    valued: '--with --from --spec --extra --group -p --python --project --directory --package --env-file',
  }),
  ...named('conda run, mamba run, micromamba run', { valued: '-n --name -p --prefix' }),
  ...named('c8, nyc', { valued: '-r --reporter' }),
  ...named('coverage run', { valued: '--source --rcfile --include --omit' }),
  ...named('mise exec, mise x, asdf exec, nix develop, devbox run'),
  ...named(
    'docker run, docker exec, podman run, podman exec, docker compose run, docker compose exec, docker-compose run, docker-compose exec',
    { valued: containerFlags, operands: 1 },
  ),
];

/**
 * The command that really runs, without the programs that only start it: `env CI=1 timeout 60 npx jest` is `jest`.
 * `python -m pytest` is `pytest`.
 */
export function withoutLaunchers(command: readonly string[]): string[] {
  const [path = '', ...args] = command;
  const program = basename(path);
  if (/^(?:python[\d.]*|py)$/.test(program)) {
    const flag = args.findIndex((arg, index) => /^-[mc]$|^[^-]/.test(arg) && !/^-[WX]$/.test(args[index - 1] ?? ''));
    return args[flag] === '-m' ? withoutLaunchers(args.slice(flag + 1)) : [...command];
  }
  if (program === 'corepack' && /^(?:npm|npx|pnpm|yarn)\b/.test(args[0] ?? '')) return withoutLaunchers(args);
  const start = `${[program, ...args.slice(0, 2)].join(' ')} `;
  const launcher = launchers.find(({ name }) => start.startsWith(`${name} `));
  // `command -v` looks a program up, and does not start it.
  if (!launcher || /^command -[vV] /.test(start)) return [...command];

  const { name, valued = '', operands = 0 } = launcher;
  const rest = command.slice(wordsIn(name).length);
  const isOption = (word = '') => /^-|^\w+=/.test(word);
  while (isOption(rest[0])) rest.splice(0, wordsIn(valued).includes(rest[0] ?? '') ? 2 : 1);
  rest.splice(0, operands);
  if (rest[0] === '--') rest.shift();
  return rest.length > 0 ? withoutLaunchers(rest) : [...command];
}
