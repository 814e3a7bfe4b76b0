import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { calls, DONE, lines, ModelServer, Project, run, toolResults, type Turn } from '../support';

const read = (name: unknown) => calls('read_skill', { skill_name: name });
const block = (...fields: string[]) => [
  '> skills:',
  '  enabled: true',
  ...fields.map((field) => `  ${field}`),
  '>> go',
];

async function runIn(project: Project, program: string[], turns: Turn[]) {
  const model = await ModelServer.start(...turns);
  project.write(lines(...program));
  const { stderr } = await run(project, {
    model: 'openai:m',
    cwd: project.home,
    env: { ...model.env, KEDI_PARALLEL: '0' },
  });
  expect(stderr).toBe('');
  const { bodies } = model;
  return { bodies, listed: bodies.map(({ messages }) => /Skills: (.*?)\./.exec(JSON.stringify(messages))?.[1]) };
}

test('the first root with a valid skill is used, unless the block merges, excludes or moves the roots', async () => {
  const project = new Project({
    '../home/.kedi/registry/skills/both/SKILL.md': 'from the registry',
    '.agents/skills/both/SKILL.md': 'from the project',
    '.agents/skills/aft/SKILL.md': 'x',
    '../home/.agents/skills/own/SKILL.md': 'x',
    'other/.agents/skills/empty/notes.md': 'x',
  });
  const { bodies, listed } = await runIn(
    project,
    [
      ...['> skills: enabled', '>> go'],
      ...block('include_registry: false'),
      ...block('include_registry: false', 'cwd: other'),
      ...block('include_all: true', 'exclude_paths: `["~/.agents/skills", ".agents/skills/aft"]`'),
      ...block('include_all: true', 'max_skills: 2'),
      ...['> skills: disabled', '>> go'],
      ...block('include_all: true'),
    ],
    [...Array<Turn>(6).fill(DONE), read('both'), calls('list_skills'), calls('list_skills', { limit: 1 }), DONE],
  );
  expect(listed.slice(0, 7)).toEqual(['both', 'aft, both', 'own', 'both', 'aft, both', undefined, 'aft, both, own']);
  expect(bodies[5].tools).toBeUndefined();
  expect(JSON.stringify(bodies[6])).not.toContain('from the');
  expect(toolResults({ bodies })).toEqual(['from the registry', '["aft","both","own"]', '["aft"]']);
});

test('a skill is read exactly, and what is invalid or leaves the root is neither listed nor read', async () => {
  const exact = '\uFEFF# Knöts\r\n';
  const project = new Project({
    '.agents/skills/good/SKILL.md': exact,
    '.agents/skills/full/SKILL.md': 'x'.repeat(limits.skillBytes),
    '.agents/skills/huge/SKILL.md': 'x'.repeat(limits.skillBytes + 1),
    '.agents/skills/latin/SKILL.md': new Uint8Array([0xe9]),
    '.agents/skills/_name/SKILL.md': 'x',
    '.agents/skills-outside/SKILL.md': 'outside',
  });
  const at = (name: string) => project.path(`.agents/skills/${name}`);
  mkdirSync(at('file-link'));
  symlinkSync(at('../skills-outside/SKILL.md'), at('file-link/SKILL.md'));
  symlinkSync(at('../skills-outside'), at('folder-link'));
  symlinkSync(at('good'), at('alias'));
  const refused = ['huge', 'latin', '_name', 'file-link', 'folder-link', '../skills-outside'];
  const turns = [...refused.flatMap((name) => [read(name), read('alias')]), read(4), DONE];
  const outcome = await runIn(project, ['> skills: enabled', '>> go'], turns);
  expect(outcome.listed[0]).toBe('alias, full, good');
  expect(toolResults(outcome)).toEqual([
    ...refused.flatMap((name) => [`LookupError: there is no valid skill "${name}"`, exact]),
    'The arguments are wrong: skill_name: expected string',
  ]);
});
