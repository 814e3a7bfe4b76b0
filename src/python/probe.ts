/** Asks a Python about itself. It writes no file, not even bytecode. */
import { OLDEST_MINOR_VERSION } from '../../base/python-packages';
import { type CommandOptions, runGuarded } from './guarded-command';

export interface PythonFacts {
  version: string;
  isNewEnough: boolean;
  executable: string;
  hasPip: boolean;
  /** The file of each package that can be imported. */
  packages: { pydantic?: string; pydantic_core?: string; email_validator?: string };
}

/** Every Python can run this, so that one which is too old can say so. The working directory is kept off the path. */
const PROBE = `
import sys
sys.path = [entry for entry in sys.path if entry]
import json
facts = {"version": "%d.%d.%d" % sys.version_info[:3], "executable": sys.executable, "packages": {}, "hasPip": False}
facts["isNewEnough"] = sys.version_info >= (3, ${OLDEST_MINOR_VERSION})
if facts["isNewEnough"]:
    from importlib.util import find_spec
    facts["hasPip"] = find_spec("pip") is not None
    for name in ["pydantic", "pydantic_core", "email_validator"]:
        try:
            module = __import__(name)
            if name == "pydantic":
                module.TypeAdapter(list[int]).validate_python([1])
            facts["packages"][name] = module.__file__
        except Exception:
            pass
print("\\nfacts " + json.dumps(facts))
`;

/** Undefined for a Python that does not run. */
export function probePython(command: string, options: CommandOptions): Promise<PythonFacts | undefined> {
  return askPython(command, PROBE, options);
}

/** Runs ASCII `code` that prints a line of "facts" and JSON. It goes as one line, since `command` may be a shim. */
export async function askPython<Facts>(
  command: string,
  code: string,
  options: CommandOptions,
): Promise<Facts | undefined> {
  const { succeeded, stdout } = await runGuarded([command, '-B', '-c', `exec(${JSON.stringify(code)})`], options);
  const facts = /^facts (\{.*\})\r?$/m.exec(stdout)?.[1];
  return succeeded && facts ? (JSON.parse(facts) as Facts) : undefined;
}
