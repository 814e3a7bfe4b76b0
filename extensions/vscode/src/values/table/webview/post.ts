import type { FromTable } from '../messages';

export const { postMessage: post } = acquireVsCodeApi<FromTable>();
