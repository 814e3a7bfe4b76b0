import { artifactText, type ListedArtifact } from '../../../worker/protocol/artifacts';
import { artifactWithId, NO_ARTIFACTS } from '../../client/model-calls';
import type { Call } from '../sessions';
import { textPage } from '../text';

const heading = (artifact: ListedArtifact): string =>
  `artifact ${artifact.id}, ${artifact.ref}: ${artifactText(artifact)}`;

export async function artifacts({ session, input: { artifactId, start = 0 } }: Call): Promise<string[]> {
  const { client } = session.target;
  if (artifactId === undefined) {
    const { artifacts: all } = await client.request('kediArtifacts', {});
    if (all.length === 0) return [NO_ARTIFACTS];
    return ['"artifactId" gives what the model saw of one.', ...textPage(all.map(heading).join('\n'), start)];
  }
  const artifact = await artifactWithId(client, artifactId);
  const uses = (artifact.uses ?? []).flatMap(({ call, tool, arguments: given, what, sent }) => [
    `call ${call}, ${tool} ${JSON.stringify(given)}: ${what}`,
    ...(sent ? [`  sent: ${sent}`] : []),
  ]);
  return [heading(artifact), ...textPage(uses.join('\n'), start)];
}
