import type { FromView } from '../messages';

export const { postMessage: post } = acquireVsCodeApi<FromView>();
