import { presences } from '../adapters/presence';
import { launchEnvironmentOf } from '../adapters/foreign';

export async function adapters(): Promise<string[]> {
  const { cwd, programEnv: env, secrets } = await launchEnvironmentOf({});
  const all = await presences({ env, cwd });
  const linesOf = (isPresent: boolean): string[] =>
    all.filter((each) => each.isPresent === isPresent).map(({ line }) => `  ${secrets.mask(line)}`);
  const missing = linesOf(false);
  return [
    'Present:',
    '  kedi (.kedi .keditrace): built in',
    ...linesOf(true),
    ...(missing.length > 0 ? ['Missing:', ...missing] : []),
  ];
}
