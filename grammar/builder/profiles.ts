import { type FormOf, type Line, positionOf } from '../outline';
import type { Member, Profile } from '../tree';
import { collect, type Context, type Siblings } from './context';
import { buildDirective, isConfiguration, requireValue } from './directives';
import { buildCondition, takeRows } from './text';
import { buildWorkflow } from './workflow';

/** The directives that are members only, each with the kinds of block that take it. */
export const memberOwners = new Map<string | undefined, Profile['kind'][]>([
  ['output', ['profile']],
  ['subagent', ['profile', 'capability']],
  ['max_agents', ['profile']],
  ['workflow', ['profile']],
  ['defer', ['capability']],
]);

export function buildProfile(context: Context, line: Line, kind: Profile['kind'], name: string): Profile {
  const docstring = line.comment?.text;
  const members = line.comment?.indented && line.children.length === 0 ? [] : buildMembers(context, line, kind);
  for (const once of ['output', 'workflow']) {
    const second = together(members, once)[1];
    if (second) context.refuse(second, `A profile takes '> ${once}:' only once.`, 'Remove one of them.');
  }
  return { kind, name, ...positionOf(line), ...(docstring !== undefined && { docstring }), members };
}

function buildMembers(context: Context, header: Line, owner: Profile['kind']): Member[] {
  return collect(context.block(header), (line, siblings) => buildMember(context, line, siblings, owner));
}

/** The most members of a kind that can apply together. The two branches of one guard never do. */
function together(members: Member[], kind: string): Member[] {
  return members.flatMap((member) => {
    if (member.kind !== 'guard') return member.kind === kind ? [member] : [];
    const [body, otherwise] = [together(member.body, kind), together(member.otherwise ?? [], kind)];
    return body.length >= otherwise.length ? body : otherwise;
  });
}

function buildMember(context: Context, line: Line, siblings: Siblings, owner: Profile['kind']): Member | undefined {
  const { form, word } = line;
  if (isConfiguration(line)) return buildDirective(context, line);
  if (word === 'if') return buildGuard(context, line, siblings, owner);
  if (memberOwners.get(word)?.includes(owner)) {
    if (form.kind === 'output') return { kind: 'output', ...positionOf(line), type: form.type };
    if (form.kind === 'setting') return (word === 'workflow' ? buildWorkflow : buildSettingMember)(context, line, form);
  }
  if (word === 'else') {
    if (siblings.followsBroken) return undefined;
    return context.misplaced(
      line,
      "This '> else:' follows no '> if:'.",
      "Put it directly after the block of an '> if:'.",
    );
  }
  takeRows(siblings);
  return context.misplaced(
    line,
    `${word ? `'> ${word}:'` : 'This line'} cannot stand in a ${owner}.`,
    `A ${owner} holds configuration, such as '> instructions:' and '> use:'. Dedent the line to end the ${owner}.`,
  );
}

function buildGuard(context: Context, line: Line, siblings: Siblings, owner: Profile['kind']): Member | undefined {
  const condition = line.form.kind === 'textual' ? buildCondition(context, line, line.form) : undefined;
  if (condition?.kind === 'text') context.refuse(condition, `A condition in a ${owner} must be Python.`, line.usage);
  const body = buildMembers(context, line, owner);
  const elseLine = siblings.takeDirective('else');
  const otherwise = elseLine && buildMembers(context, elseLine, owner);
  if (condition?.kind !== 'python') return undefined;
  return { kind: 'guard', ...positionOf(line), condition, body, ...(otherwise && { otherwise }) };
}

function buildSettingMember(context: Context, line: Line, form: FormOf<'setting'>): Member | undefined {
  const value = requireValue(context, line, form);
  if (!value) return undefined;
  const start = positionOf(line);
  if (line.word === 'subagent') {
    const named = context.name(value, line);
    return named && { kind: line.word, name: named.name, ...start };
  }
  if (line.word === 'defer') {
    if (value.kind !== 'raw' || /^(?:true|false)$/.test(value.text)) return { kind: 'defer', ...start, value };
    return context.refuse(value, "'> defer:' takes true, false or Python in backticks.", line.usage);
  }
  if (value.kind === 'raw' && /^[1-9]\d*$/.test(value.text)) {
    return { kind: 'maxAgents', ...start, count: Math.min(Number(value.text), Number.MAX_SAFE_INTEGER) };
  }
  return context.refuse(value, "'> max_agents:' takes a whole number above 0.", line.usage);
}
