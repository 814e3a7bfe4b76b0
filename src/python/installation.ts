/** Brings the managed environment from any state to ready. The caller holds the lock. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join, sep } from 'node:path';
import { systemPythons } from '../../base/installations';
import { OLDEST_MINOR_VERSION } from '../../base/python-packages';
import { type CommandOptions, runGuarded } from './guarded-command';
import {
  type ManagedEnvironment,
  OWNER,
  OWNER_FILE,
  readRecord,
  type ReadyStamp,
  REQUIREMENTS,
  SANDBOX_REQUIREMENT,
} from './managed';
import { probePython, type PythonFacts } from './probe';
import type { Variables } from './selection';

/** Kedi's own extensions write this when they have filled the folder. */
const THEIR_STAMP = '.kedi-editor-ready.json';
/** Lies in a folder that we made, until its first set-up has run its course. Such a folder holds nothing of value. */
const UNFINISHED = '.kedi-debugger-unfinished';

/** With pip's own retries, an offline launch would wait for more than a minute. Wheels run no code as they install. */
const PIP_INSTALL =
  '-m pip install --quiet --no-input --disable-pip-version-check --no-user --only-binary :all: --retries 0 --timeout 5';

/** Monty's interpreter is a program in a package of its own, so an import alone would not show that it runs. */
const SANDBOX_CHECK = `
import json, pydantic_monty as monty
with monty.Monty(min_processes=0, max_processes=1) as pool, pool.checkout() as session:
    session.feed_run("1")
print(json.dumps(monty.__file__))
`;

/** What would lead Python or pip to a project's packages, or make pip install elsewhere. */
const PROJECT_SETTING = /^(PYTHON.*|VIRTUAL_ENV|CONDA_PREFIX|__PYVENV_LAUNCHER__|PIP_(TARGET|PREFIX|ROOT|PYTHON))$/;

export class Installation {
  private readonly options: CommandOptions;

  constructor(
    private readonly managed: ManagedEnvironment,
    env: Variables,
    signal: AbortSignal,
    private readonly report: (step: string) => void,
  ) {
    this.options = { cwd: managed.home, env: withoutProject(env), signal };
  }

  /** Rejects with a reason that is worded to follow a colon. */
  async run(): Promise<void> {
    await this.claimFolder();
    let files: string[];
    try {
      files = await this.fill();
    } finally {
      if (!this.options.signal.aborted) await rm(this.path(UNFINISHED), { force: true });
    }
    const stamp: ReadyStamp = { requirements: REQUIREMENTS, files };
    await writeFile(this.managed.stampPath, JSON.stringify(stamp));
  }

  /** Adds Monty to an environment that is ready, and leaves it ready if that fails. */
  async addSandbox(): Promise<void> {
    const { python, stampPath } = this.managed;
    this.report('installing Monty, the sandbox for code');
    const file = await this.install([SANDBOX_REQUIREMENT], 'Monty', async () => {
      const { succeeded, stdout } = await runGuarded([python, '-I', '-c', SANDBOX_CHECK], this.options);
      return succeeded ? (JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as string) : undefined;
    });
    const sandbox: ReadyStamp['sandbox'] = { requirement: SANDBOX_REQUIREMENT, file };
    await writeFile(stampPath, JSON.stringify({ ...readRecord<ReadyStamp>(stampPath), sandbox }));
  }

  private async claimFolder(): Promise<void> {
    const { folder } = this.managed;
    if (this.managed.state() === 'absent') {
      // The folder appears with its owner file, or a kill at this point would leave one that nobody may change.
      const draft = `${folder}.debugger-draft`;
      await mkdir(draft, { recursive: true });
      await Promise.all([writeFile(join(draft, OWNER_FILE), OWNER), writeFile(join(draft, UNFINISHED), '')]);
      await rename(draft, folder);
    } else if (existsSync(this.path(UNFINISHED)) && !existsSync(this.path(THEIR_STAMP))) {
      await removeEntries(folder, (name) => !name.startsWith('.kedi-'));
    }
    await rm(this.managed.stampPath, { force: true });
  }

  private async fill(): Promise<string[]> {
    const { python } = this.managed;
    let facts = existsSync(python) && existsSync(this.path('pyvenv.cfg')) ? await this.probe() : undefined;
    if (!facts?.isNewEnough) {
      await this.createVenv();
      facts = undefined;
    }
    this.report('installing Pydantic and email-validator');
    // Kedi's extensions make the folder with uv, which leaves pip out.
    if (!facts?.hasPip) await this.require('pip could not be added', python, '-I', '-m', 'ensurepip', '--default-pip');
    return this.install(REQUIREMENTS, 'Pydantic', async () => {
      const { pydantic, pydantic_core: core, email_validator: email } = (await this.probe())?.packages ?? {};
      return pydantic && core && email ? [pydantic, core, email] : undefined;
    });
  }

  /** Gives what `check` finds, which is undefined unless the packages run. */
  private async install<Found>(
    requirements: string[],
    name: string,
    check: () => Promise<Found | undefined>,
  ): Promise<Found> {
    const { python } = this.managed;
    // The second round mends a package that is listed as installed, but was cut short.
    for (const flags of [[], ['--ignore-installed']]) {
      await this.require('pip failed', python, '-I', ...PIP_INSTALL.split(' '), ...flags, ...requirements);
      const found = await check();
      if (found) return found;
    }
    throw new Error(`${name} does not run in it`);
  }

  /** Packages that are already there are kept. */
  private async createVenv(): Promise<void> {
    const { folder, python } = this.managed;
    if (existsSync(this.path(THEIR_STAMP))) {
      throw new Error("its Python does not run, and it is for Kedi's editor extension to repair");
    }
    this.report(`creating ${folder}`);
    const base = await this.findBasePython();
    // venv would keep the links to a Python that is gone or too old.
    if (existsSync(dirname(python))) await removeEntries(dirname(python), (name) => /^python[\d.w]*(exe)?$/.test(name));
    await this.require('venv failed', base, '-I', '-m', 'venv', '--without-pip', folder);
  }

  private async findBasePython(): Promise<string> {
    for (const command of systemPythons(this.options.env.PATH)) {
      const facts = await probePython(command, this.options);
      if (facts?.isNewEnough) return facts.executable;
    }
    throw new Error(`there is no Python 3.${OLDEST_MINOR_VERSION} or newer on PATH`);
  }

  private probe(): Promise<PythonFacts | undefined> {
    return probePython(this.managed.python, this.options);
  }

  private async require(problem: string, ...argv: string[]): Promise<void> {
    const { succeeded, stdout, stderr } = await runGuarded(argv, this.options);
    if (succeeded) return;
    const lastLine = (stderr.trim() || stdout.trim()).split('\n').at(-1);
    throw new Error(lastLine ? `${problem} (${lastLine.replace(/^ERROR: /, '')})` : problem);
  }

  private path(name: string): string {
    return join(this.managed.folder, name);
  }
}

async function removeEntries(folder: string, matches: (name: string) => boolean): Promise<void> {
  for (const name of (await readdir(folder)).filter(matches)) await rm(join(folder, name), { recursive: true });
}

/** An activated environment leaves PATH too, since ours must not be built on a Python that goes with a project. */
function withoutProject(env: Variables): Variables {
  const activated = [env.VIRTUAL_ENV, env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX];
  const isActivated = (entry: string): boolean =>
    activated.some((root) => root && (entry + sep).startsWith(root + sep));
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !PROJECT_SETTING.test(name))),
    PATH: env.PATH?.split(delimiter)
      .filter((entry) => !isActivated(entry))
      .join(delimiter),
  };
}
