import { type FormOf, type Line, positionOf } from '../outline';
import { innerStatements } from '../stoppable-lines';
import type { Await, For, If, Procedure, Statement, TaskGroup, While } from '../tree';
import { collect, type Context, type Siblings } from './context';
import { buildDirective, isConfiguration } from './directives';
import { buildFields } from './fields';
import { checkGroupBody, checkGroupNames } from './groups';
import { checkReachable, refuseStatement } from './placement';
import { buildType, checkSlots } from './slots';
import {
  buildCondition,
  buildOnlyPrompt,
  buildPrompt,
  buildText,
  buildValue,
  joinRows,
  lonePython,
  places,
} from './text';

/** Builds the statements that any block may hold, either inside a procedure or outside all of them. */
export class StatementBuilder {
  constructor(
    private readonly context: Context,
    private readonly inProcedure: boolean,
  ) {}

  statement(line: Line, siblings: Siblings): Statement | undefined {
    const { context } = this;
    const { form } = line;
    const start = positionOf(line);
    if (isConfiguration(line)) return buildDirective(context, line);
    if (line.word) return this.directive(line, siblings);
    switch (form.kind) {
      case 'procedure':
        return new StatementBuilder(context, true).procedure(line, form);
      case 'type':
        return buildType(context, line, form);
      case 'binding':
        return this.binding(line, form);
      case 'return':
        return { kind: 'return', ...start, value: buildValue(context, form.value) };
      case 'prompt':
        return buildPrompt(context, line, siblings);
      default: {
        const python = lonePython(line);
        return python ? { kind: 'fragment', ...start, python } : refuseStatement(context, line, siblings);
      }
    }
  }

  private directive(line: Line, siblings: Siblings): Statement | undefined {
    const { context } = this;
    const { form, word } = line;
    const start = positionOf(line);
    if (word === 'if') return this.branch(line, siblings);
    if (word === 'loop') return this.loop(line, siblings);
    if (word === 'task_group') return this.taskGroup(line);
    if (form.kind === 'await') return this.await(line, form);
    if (form.kind === 'textual') return { kind: 'show', ...start, value: buildValue(context, form.value, places.show) };
    if (form.kind === 'task') {
      context.variableNames.add(form.handle);
      const prompt = buildOnlyPrompt(context, line, places.task);
      return prompt && { kind: 'task', ...start, handle: form.handle, profile: form.profile, prompt };
    }
    if (form.kind === 'named' && (word === 'send' || word === 'interrupt')) {
      const prompt = buildOnlyPrompt(context, line, places.message);
      return prompt && { kind: 'send', ...start, interrupt: word === 'interrupt', handle: form.name.name, prompt };
    }
    if (form.kind === 'named' && word === 'optimize' && this.inProcedure) {
      const prompt = buildOnlyPrompt(context, line, places.prompt);
      return prompt && { kind: 'optimize', ...start, name: form.name.name, prompt };
    }
    if (form.kind === 'named' && word === 'evolve') {
      const body = this.body(line);
      checkGroupBody(context, body);
      return { kind: 'evolve', ...start, name: form.name.name, body };
    }
    if (word === 'auto' && this.inProcedure) {
      joinRows(context, line, context.block(line), places.auto);
      return { kind: 'auto', ...start };
    }
    return refuseStatement(context, line, siblings);
  }

  private body(header: Line, lines = header.children): Statement[] {
    if (header.children.length === 0 && !header.comment?.indented) {
      const hint = 'Indent its statements on the lines below. To do nothing, write `pass` in backticks.';
      this.context.misplaced(header, 'This block has no statement.', hint);
    }
    const statements = collect(lines, (line, siblings) => this.statement(line, siblings));
    checkReachable(this.context, statements);
    return statements;
  }

  private procedure(line: Line, { name, parameters, returns }: FormOf<'procedure'>): Procedure {
    const { context } = this;
    checkSlots(context, parameters, 'parameter');
    for (const parameter of parameters) context.variableNames.add(parameter.name);
    const docstring = line.comment?.text;
    const [first] = line.children;
    const tool = first?.word === 'tool' ? { ...positionOf(first), fields: buildFields(context, first) } : undefined;
    const body = this.body(line, line.children.slice(tool ? 1 : 0));
    checkGroupNames(context, body);
    return {
      kind: 'procedure',
      name: name.name,
      ...positionOf(line),
      parameters,
      ...(returns && { returns }),
      ...(docstring !== undefined && { docstring }),
      ...(tool && { tool }),
      body,
    };
  }

  private binding(line: Line, { target, operator, value }: FormOf<'binding'>): Statement {
    const { context } = this;
    const start = positionOf(line);
    if (operator === ':=') {
      const hint = "A variable keeps the type it was created with. Remove the type, or create it anew with '='.";
      if (target.type) context.refuse(target.type, "An assignment with ':=' takes no type.", hint);
      return { kind: 'assign', name: target.name, ...start, value: buildValue(context, value) };
    }
    context.variableNames.add(target.name);
    return operator === '='
      ? { kind: 'init', ...start, target, value: buildValue(context, value) }
      : { kind: 'invoke', ...start, target, text: buildText(context, value, places.invoke) };
  }

  private branch(line: Line, siblings: Siblings): If | undefined {
    const condition = line.form.kind === 'textual' ? buildCondition(this.context, line, line.form) : undefined;
    const body = this.body(line);
    const elseLine = siblings.takeDirective('else');
    const otherwise = elseLine && this.body(elseLine);
    return condition && { kind: 'if', ...positionOf(line), condition, body, ...(otherwise && { otherwise }) };
  }

  private loop(line: Line, siblings: Siblings): For | While | undefined {
    const { form } = line;
    const start = positionOf(line);
    if (form.kind === 'textual') {
      return { kind: 'while', ...start, condition: buildCondition(this.context, line, form), body: this.body(line) };
    }
    if (form.kind === 'for') this.context.variableNames.add(form.binder);
    const body = this.body(line);
    const mapLine = siblings.takeDirective('map');
    const map = mapLine && { ...positionOf(mapLine), body: this.body(mapLine) };
    if (form.kind !== 'for') return undefined;
    return { kind: 'for', ...start, binder: form.binder, iterable: form.iterable, body, ...(map && { map }) };
  }

  private await(line: Line, { result, handle }: FormOf<'await'>): Await {
    if (result) this.context.variableNames.add(result);
    return { kind: 'await', ...positionOf(line), ...(result && { result }), handle };
  }

  private taskGroup(header: Line): TaskGroup {
    const { context } = this;
    const arms = collect(context.block(header), (line, siblings) => {
      const processLine = siblings.takeDirective('process');
      const process = processLine && this.body(processLine);
      const exit = returnsIn(process ?? [])[0];
      if (exit)
        context.refuse(
          exit,
          "A '> process:' block cannot return.",
          "Store the value with ':=' and return after the group.",
        );
      if (line.form.kind === 'await') return { await: this.await(line, line.form), ...(process && { process }) };
      const hint = "Write '> await [result]: handle' lines, each followed by at most one '> process:' block.";
      return context.misplaced(line, "This line cannot stand in a '> task_group:'.", hint);
    });
    return { kind: 'taskGroup', ...positionOf(header), arms };
  }
}

/** Those of a nested procedure are its own. */
function returnsIn(statements: Statement[]): Statement[] {
  return statements.flatMap((statement) => {
    if (statement.kind === 'return') return [statement];
    return statement.kind === 'procedure' || statement.kind === 'taskGroup'
      ? []
      : returnsIn(innerStatements(statement));
  });
}
