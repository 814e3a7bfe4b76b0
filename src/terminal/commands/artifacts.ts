import { artifactText, type ListedArtifact } from '../../../worker/protocol/artifacts';
import { artifactWithId, NO_ARTIFACTS } from '../../client/model-calls';
import { asTextLine } from '../../client/plain-text';
import { bold, dim, type Line, quoted } from '../line';
import type { Session } from '../session';
import { type Command, readNumber } from './command';

const heading = (artifact: ListedArtifact): Line => [
  bold(asTextLine(`${artifact.id} ${artifact.ref}`)),
  ` ${asTextLine(artifactText(artifact))}`,
];

async function artifacts({ target: { client } }: Session, argument: string): Promise<Line[]> {
  if (!argument) {
    const { artifacts: all } = await client.request('kediArtifacts', {});
    return all.length > 0
      ? [...all.map(heading), dim('"artifacts N" shows what the model saw of one')]
      : [NO_ARTIFACTS];
  }
  const artifact = await artifactWithId(client, readNumber(argument, 'the number of an artifact'));
  const uses = (artifact.uses ?? []).flatMap(({ call, tool, arguments: given, what, sent }): Line[] => [
    [bold(`Call ${call}`), asTextLine(` ${tool} ${JSON.stringify(given)}: ${what}`)],
    ...(sent ? quoted(sent) : []),
  ]);
  return [heading(artifact), ...uses];
}

export const artifactsCommand: Command = {
  name: 'artifacts',
  parameters: '[N]',
  summary: 'List the stored results of tools, or show what the model saw of one',
  run: artifacts,
};
