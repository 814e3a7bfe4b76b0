/** Refuses a field that would have no effect, and names the one that was probably meant. */
import { nearestName } from '../../base/nearest-name';

/** For each field, what the protocol or another debugger calls it, as `plain` spells that. */
const OTHER_NAMES: Record<string, string[]> = {
  session: ['sessionid', 'id'],
  timeoutMs: ['timeout', 'wait', 'waitms'],
  program: ['file', 'filepath', 'script'],
  configuration: ['name', 'config', 'configname', 'configurationname', 'launchconfig', 'launchconfiguration'],
  args: ['arguments', 'argv'],
  test: ['case', 'testcase'],
  breakpoints: ['path', 'source', 'line', 'lines', 'condition', 'hitcondition', 'logmessage'],
  functions: ['breakpoints', 'name', 'names', 'function', 'functionbreakpoints'],
  watch: ['breakpoints', 'name', 'names', 'variable', 'variables', 'expression', 'dataid'],
  filters: ['breakpoints', 'name', 'names', 'filteroptions', 'exceptionfilters'],
  addresses: ['breakpoints', 'address', 'instructions'],
  address: ['memoryreference', 'expression'],
  pid: ['processid', 'process'],
  value: ['data', 'bytes'],
  hitCondition: ['hitcount', 'hits'],
  logMessage: ['log', 'message'],
  threadId: ['thread', 'lane'],
  frame: ['frameid', 'frameindex'],
  expression: ['expr', 'name', 'variable', 'text', 'prefix', 'code'],
  ref: ['variablesreference', 'variablereference', 'variablesref', 'variableref', 'reference', 'scopeid'],
  name: ['variable', 'expression', 'function', 'filter', 'filterid', 'dataid', 'address', 'instructionreference'],
  path: ['file', 'filepath', 'source', 'program'],
  callId: ['call', 'id'],
  start: ['offset', 'startframe', 'since'],
  count: ['limit', 'levels'],
  kill: ['terminatedebuggee', 'force'],
  command: ['request', 'method', 'name'],
  arguments: ['args', 'params', 'body'],
  launch: ['defaults', 'launchdefaults'],
  attach: ['attachdefaults'],
  extensions: ['filetypes'],
};

const plain = (name: string): string => name.toLowerCase().replaceAll(/[_-]/g, '');

/** `subject` starts the sentence. Of two fields that may be meant, the later of `known` is named. */
export function refuseOtherFields(subject: string, given: string[], known: readonly string[]): void {
  const unused = known.filter((field) => !given.includes(field));
  const complaints = given
    .filter((name) => !known.includes(name))
    .map((name) => {
      const meant =
        unused.find((field) => plain(field) === plain(name)) ??
        unused.findLast((field) => OTHER_NAMES[field]?.includes(plain(name))) ??
        nearestName(name, unused);
      return `no field "${name}"${meant ? ` (did you mean "${meant}"?)` : ''}`;
    });
  if (complaints.length > 0) throw new Error(`${subject} has ${complaints.join(', ')}. It takes ${known.join(', ')}.`);
}
