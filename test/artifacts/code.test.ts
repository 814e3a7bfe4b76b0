import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { ask, calls, DONE, toolResults } from '../support';
import { FIRST, read, TOOLS } from './support';

const SECOND = 'tool_call_result_2';
const DERIVED = 'artifact_code_result_1';
const code = (text: string, artifact_refs = [FIRST, SECOND]) =>
  calls('run_artifact_code', { code: text, artifact_refs });

test('code reduces the artifacts that it lists, within its bounds, and a large result outlives its source', async () => {
  const ok = code(`artifact_metadata("${FIRST}")["size_bytes"]`);
  const outcome = await ask(
    [...TOOLS, '>> go'],
    [
      ...[calls('log'), calls('rows')],
      code(
        `import json\nrows = json.loads("".join(iter_artifact("${SECOND}")))\nprint(len(rows))\nmax(r["id"] for r in rows)`,
      ),
      code(
        `[read_artifact("${FIRST}", 20, max_chars=5)["content"], find_artifact("${FIRST}", "disk", context_chars=6)["matches"][0]["content"]]`,
      ),
      ...[
        code(`get_artifact("${FIRST}")`),
        code(`read_artifact("${SECOND}")`, [FIRST]),
        code('open("main.kedi").read()'),
        ok,
      ],
      ...[
        code(`while True:\n  try: read_artifact("${FIRST}")\n  except Exception: pass`),
        code('list(range(100001))'),
        ok,
      ],
      code(`"".join(iter_artifact("${FIRST}")).upper()`),
      ...[calls('release_artifact', { ref_id: FIRST }), read({ ref_id: DERIVED, max_chars: 9 }), DONE],
    ],
    { KEDI_PYTHON: pythonOf('monty-venv') },
  );
  expect(outcome.stderr).toBe('');
  const results = toolResults(outcome).slice(2);
  expect(results.slice(0, 9)).toEqual([
    `{"result":${2n ** 60n + 5999n},"stdout":"6000\\n"}`,
    expect.stringMatching(/"00001", ?"12345 disk failu"/),
    expect.stringMatching(/^ArtifactCodeBudgetError: .*use iter_artifact/),
    expect.stringMatching(/^ArtifactCodeAccessError/),
    expect.stringMatching(/^ArtifactCodeError/),
    '{"result":400000,"stdout":""}',
    'ArtifactCodeBudgetError: the code may read up to 256 times',
    expect.stringMatching(/^ArtifactCodeBudgetError: the result may have/),
    '{"result":400000,"stdout":""}',
  ]);
  expect(results.slice(9).map((text) => JSON.parse(text))).toMatchObject([
    { ref_id: DERIVED, provenance: { parent_refs: [FIRST], derivation_depth: 1 } },
    { status: 'released' },
    { content: '00000 ALL' },
  ]);
});

test("in a user's Python without Monty, nothing is installed, and the model is told to read instead", async () => {
  const outcome = await ask([...TOOLS, '>> go'], [calls('log'), code('1', [FIRST]), read({ max_chars: 5 }), DONE]);
  expect(outcome).toMatchObject({ exitCode: 0, stderr: '' });
  expect(toolResults(outcome).slice(1)).toEqual([
    expect.stringMatching(/^ArtifactCodeError: .*lacks pydantic-monty.*use read_artifact/),
    expect.stringContaining('"00000"'),
  ]);
});
