import type { Secrets } from '../../../base/secrets';
import { contentBudgets, type Picture } from '../../protocol/contents';
import { holdsSecret } from '../../protocol/media';
import { type Bridge, INSPECTOR_THREAD, type PyObject } from '../../python';

/** Rejects with a message fit for the user. An image cannot be masked in part, so one that holds a secret is refused. */
export async function readPicture(bridge: Bridge, bytes: PyObject, secrets: Secrets): Promise<Picture> {
  const picture = await bridge.ask(INSPECTOR_THREAD, 'readPicture', bytes, contentBudgets.imageBytes);
  if (!picture) throw new Error(`Only an image of up to ${contentBudgets.imageBytes >> 20} MiB can be shown.`);
  if (holdsSecret(picture.data, secrets)) throw new Error('That image is not shown, because its bytes hold a secret.');
  return picture;
}
