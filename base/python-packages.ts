/** The Python that the debugger needs, and how a user adds a package to it. */

export const OLDEST_MINOR_VERSION = 11;

/** Packages that the debugger imports under another name than they are installed by. */
const PACKAGE_OF_MODULE = new Map([
  ['pydantic_core', 'pydantic'],
  ['email_validator', 'email-validator'],
  ['pydantic_monty', 'pydantic-monty'],
]);

/** The command that installs a module into one Python. An environment that uv made has no pip. */
export function installCommand(python: string, hasPip: boolean, module: string): string {
  const quoted = /^[\w./\\:-]+$/.test(python) ? python : `"${python}"`;
  const name = PACKAGE_OF_MODULE.get(module) ?? module;
  const withPip = `${quoted} -m pip install ${name}`;
  if (hasPip) return withPip;
  return `uv pip install --python ${quoted} ${name} (or, without uv: ${quoted} -m ensurepip, then ${withPip})`;
}
