/** `cargo test`: cargo builds the test programs, each lists its tests, and a native debugger runs the one. */
import { dirname } from 'node:path';
import { above } from './files';
import { commandFailure, type FoundTest, type Runner, type Search } from './runner';

/** Of a line of `--message-format json`. */
interface Artifact {
  executable?: string | null;
  manifest_path: string;
  profile: { test: boolean };
  target: { name: string; src_path: string };
}

export const cargo: Runner = {
  example: 'cart::tests::sums',
  extensions: /\.rs$/,
  testFiles: /\.rs$/,
  read(name) {
    const word = /^(?:\p{ID_Continue}+::)*(\p{ID_Continue}+)$/u.exec(name)?.[1];
    return word === undefined ? undefined : { word };
  },
  async find(search) {
    const found: FoundTest[] = [];
    for (const manifest of new Set(search.files.flatMap((file) => above(file, 'Cargo.toml').slice(0, 1)))) {
      const built = await build(manifest, search);
      // Two programs of tests/ may have a test of one name.
      const named = built.filter(({ target }) => target.src_path === search.given.program);
      for (const artifact of named.length > 0 ? named : built) found.push(...(await testsOf(artifact, search)));
    }
    const exact = found.filter(({ name }) => name === search.name);
    return exact.length > 0 ? exact : found;
  },
};

async function build(manifest: string, search: Search): Promise<Artifact[]> {
  const command = ['cargo', 'test', '--no-run', '--quiet', '--message-format', 'json-render-diagnostics'];
  const { succeeded, stdout, stderr } = await search.run(command, dirname(manifest));
  if (!succeeded) throw commandFailure('cargo could not build the tests', stderr, search);
  return stdout
    .split('\n')
    .filter((line) => line.startsWith('{"reason":"compiler-artifact"'))
    .map((line) => JSON.parse(line) as Artifact)
    .filter((each) => each.executable && each.profile.test && each.manifest_path === manifest);
}

async function testsOf({ executable, manifest_path, target }: Artifact, search: Search): Promise<FoundTest[]> {
  const cwd = dirname(manifest_path);
  const program = executable ?? '';
  const { stdout } = await search.run([program, '--list', '--format', 'terse'], cwd);
  const names = stdout.match(/^\S+(?=: test\r?$)/gm) ?? [];
  const env = { CARGO_MANIFEST_DIR: cwd, ...(search.given.env as object | undefined) };
  const { files } = search;
  return names
    .filter((name) => `::${name}`.endsWith(`::${search.name}`))
    .map((name) => ({
      name,
      runner: 'cargo test',
      file: files.length === 1 ? files[0] : files.find((each) => each === target.src_path),
      launch: { program, cwd, env, args: [name, '--exact', '--nocapture', '--include-ignored'] },
      entry: { functions: [{ name: `${target.name.replaceAll('-', '_')}::${name}` }] },
    }));
}
