/** What a condition or a log message can read: the names of the variables view, redacted and masked as they are there. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { hides, type Sensitivity, sensitivityOf, stronger } from '../../../base/sensitivity';
import { andThen, type Eventually } from '../../eventually';
import { type EvalContext, Items, type Operand, type Operation, Unevaluable } from '../../expressions/operands';
import type { AsyncContext } from '../../expressions/waiting';
import { Capture, type Scope, type Site } from '../../interpreter/state';
import { budgets } from '../../protocol/budgets';
import { type Description, Float, INSPECTOR_THREAD, PyObject } from '../../python';
import { describeReleased, PastObject, Renamed, type Shown } from '../snapshots/describing';
import type { ModelScopes } from '../snapshots/model-scopes';

export const REDACTED = new Unevaluable('it reads a redacted value');
const NOT_SCALAR = new Unevaluable('it needs more than plain variables');

/** A long text never changes, so it is fetched once. */
const longTexts = new WeakMap<PyObject, Promise<string>>();

/** Serves the usual condition, over plain variables, with no allocation. It gives up on whatever needs `SiteContext`. */
export class ScalarContext implements EvalContext {
  scope: Scope | undefined;

  constructor(private readonly secrets: Secrets) {}

  read(name: string): Operand {
    const value = this.scope?.find(name)?.peek;
    const isShown =
      typeof value === 'number' || value instanceof Float
        ? !this.secrets.mayBeNumber
        : typeof value === 'string'
          ? value !== VALUE_MARKER && this.secrets.find(value).length === 0
          : typeof value === 'boolean' || value === null;
    return isShown && !hides(sensitivityOf(name), value) ? (value as Operand) : this.operate();
  }

  operate(): never {
    throw NOT_SCALAR;
  }

  redact(value: Operand): Operand {
    return value;
  }
}

export class SiteContext implements AsyncContext {
  /** The containers that were reached by a sensitive name, which passes to their entries. */
  private containers?: Map<Operand, Sensitivity>;

  constructor(
    readonly site: Site,
    readonly secrets: Secrets,
    /** The scopes that follow the variables. Absent in the past, which has neither those nor the prelude's names. */
    private readonly scopesAt?: (site: Site) => ModelScopes,
  ) {}

  read(name: string): Eventually<Operand> {
    const binding = this.site.scope.find(name);
    return binding ? this.redactAs(this.operandOf(binding.peek), sensitivityOf(name)) : this.readBeyondVariables(name);
  }

  redact(value: Operand, key: Operand, container: Operand): Eventually<Operand> {
    return this.redactAs(value, sensitivityOf(typeof key === 'string' ? key : '', this.sensitivityOf(container)));
  }

  sensitivityOf(container: Operand): Sensitivity {
    return this.containers?.get(container) ?? 'none';
  }

  private redactAs(given: Operand, sensitivity: Sensitivity): Eventually<Operand> {
    const value = this.guarded(given, sensitivity);
    if (typeof value === 'string') {
      const masked = this.secrets.mask(value);
      if (masked === VALUE_MARKER) throw REDACTED;
      return masked;
    }
    if (typeof value === 'number' || value instanceof Float) {
      if (this.secrets.mayBeNumber && this.secrets.find(String(value)).length > 0) throw REDACTED;
      return value;
    }
    if (value instanceof Unevaluable) throw value;
    return value instanceof PyObject && value.exact ? this.redactObject(value) : value;
  }

  async operate(operation: Operation, left: Operand, right: Operand = null): Promise<Operand> {
    const python = this.site.lane.bridge;
    const reply = await python.ask(INSPECTOR_THREAD, 'operate', operation, this.sent(left), this.sent(right));
    if ('problem' in reply) throw new Unevaluable(reply.problem);
    const { value } = reply;
    return value instanceof PyObject && value.exact && value.type === 'str' ? this.textOf(value) : value;
  }

  /** The value, or `REDACTED` if a name of this sensitivity hides it. */
  private guarded(value: Operand, sensitivity: Sensitivity): Operand {
    if (hides(sensitivity, value)) return REDACTED;
    if (sensitivity !== 'none' && (value instanceof Items || value instanceof PyObject)) {
      (this.containers ??= new Map()).set(value, stronger(sensitivity, this.sensitivityOf(value)));
    }
    return value;
  }

  private redactObject(object: PyObject): Eventually<Operand> {
    if (object.type === 'str')
      return this.textOf(object).then((text) => this.redactAs(text, this.sensitivityOf(object)));
    if (object.type !== 'int' || !this.secrets.mayBeNumber) return object;
    return this.textOf(object).then((digits) =>
      this.secrets.mask(digits) === digits ? object : Promise.reject(REDACTED),
    );
  }

  private textOf(object: PyObject): Promise<string> {
    const text = longTexts.get(object) ?? this.site.lane.bridge.ask(INSPECTOR_THREAD, 'str', object);
    longTexts.set(object, text);
    return text;
  }

  private readBeyondVariables(name: string): Eventually<Operand> {
    const { source, preludeNames } = this.site.scope.activation.module;
    const unknown = (): never => {
      throw new Unevaluable(`there is no variable '${name}' here`);
    };
    if (preludeNames.has(name)) {
      if (!this.scopesAt) throw new Unevaluable("the history does not keep the prelude's names");
      const found = this.site.lane.bridge.ask(INSPECTOR_THREAD, 'preludeValue', source.path, name);
      return andThen(found, ([value]) => (value === undefined ? unknown() : this.redactAs(value, sensitivityOf(name))));
    }
    const scopes = Object.values(this.scopesAt?.(this.site) ?? {});
    const shown = scopes.find((scope) => scope && Object.hasOwn(scope, name))?.[name];
    return shown === undefined ? unknown() : this.redactAs(this.operandOf(shown), sensitivityOf(name));
  }

  private operandOf(shown: Shown): Operand {
    if (typeof shown === 'number') return Number.isInteger(shown) ? shown : new Float(shown);
    if (typeof shown !== 'object' || shown === null || shown instanceof Float) return shown;
    if (shown instanceof Renamed) return this.guarded(this.operandOf(shown.value), shown.sensitivity);
    if (shown instanceof Capture) {
      const value = shown.state === 'filled' ? this.operandOf(shown.value) : unfilled(`<promise: ${shown.state}>`);
      return this.guarded(value, sensitivityOf(shown.name));
    }
    if (shown instanceof PastObject) return copied(shown.describe());
    if (shown instanceof PyObject && shown.isReleased) return copied(describeReleased(shown));
    return shown instanceof PyObject ? shown : this.itemsOf(shown);
  }

  private itemsOf(record: object): Items {
    const entries = Object.entries(record).filter((entry): entry is [string, Shown] => entry[1] !== undefined);
    const values = entries.map(([, value]) => this.operandOf(value));
    const keys = entries.map(([key]) => key);
    return Array.isArray(record) ? new Items('list', values) : new Items('dict', values, keys);
  }

  /** As `kedi_kernel/conditions.py` reads an operand. */
  private sent(operand: Operand): [kind: string, content: unknown] {
    if (operand instanceof Unevaluable) throw operand;
    if (!(operand instanceof Items)) return ['value', operand];
    const { type, values, size } = operand;
    if ((type === 'list' || type === 'tuple') && values.length === size)
      return [type, values.map((each) => this.sent(each))];
    throw new Unevaluable(`this ${type} can only be measured, searched and indexed`);
  }
}

function unfilled(shown: string): Unevaluable {
  return new Unevaluable(`it reads ${shown}, and never waits for a model`);
}

/** A value of the past, from its description. */
function copied({ type, text, whole, size, children = [], indexed, capture }: Description): Operand {
  if (capture && hides(sensitivityOf(capture.name), type === 'str' ? text : {})) return REDACTED;
  if (size !== undefined) {
    const values = children.map(([, , child]) => copied(child));
    const keys = children.map(([name, access]) => (access === 'index' ? Number(name) : name));
    return new Items(type, values, indexed || type.endsWith('set') ? undefined : keys, size);
  }
  if (type === 'NoneType') return null;
  if (text !== undefined && text !== '<not captured>') {
    if (type === 'promise') return unfilled(text);
    if (type === 'bool') return text === 'True';
    if (type === 'float') return Float.parse(text);
    if (type === 'int' && Number.isSafeInteger(Number(text))) return Number(text);
    if (type === 'str' && (typeof whole === 'string' || text.length <= budgets.stringChars)) return text;
  }
  return new Unevaluable(`the history does not hold the whole of this ${type}`);
}
