import { required } from '../input';
import { indented, pageOf } from '../text';
import type { Call, Run } from '../sessions';
import { referenceOf } from './native';
import { containerOf } from './values';

function listed({ session }: Call): string[] {
  const rows = session.breakpoints.list();
  if (rows.length === 0) return ['No breakpoints are set.'];
  return ['Breakpoints now:', ...pageOf(rows.map(indented), { count: rows.length }, '')];
}

export function setting(field: 'breakpoints' | 'functions' | 'filters'): Run {
  return async (call) => {
    await call.session.breakpoints.set({ [field]: required(call.input, field) });
    return listed(call);
  };
}

export async function setInstructions(call: Call): Promise<string[]> {
  await call.session.breakpoints.setInstructions(required(call.input, 'addresses'), (name) => referenceOf(call, name));
  return listed(call);
}

export async function setData(call: Call): Promise<string[]> {
  const { session, input } = call;
  // Ours finds a name in a frame itself.
  const isByFrame = session.isKedi && input.ref === undefined && input.scope === undefined;
  await session.breakpoints.setData(required(input, 'watch'), async (name) =>
    isByFrame
      ? { name, frameId: (await session.frame(input)).id }
      : { name, variablesReference: await containerOf(call, name) },
  );
  return listed(call);
}
