import type { Turn } from '../support';

/** `boss`, in use, may start `kid`. It takes five lines, and one for each member. */
export const family = (kid: string[] = [], boss: string[] = []) => [
  '> profile: kid:',
  ...['> instructions: Be the kid.', ...kid].map((member) => `  ${member}`),
  '> profile: boss:',
  ...['> subagent: kid', ...boss].map((member) => `  ${member}`),
  '> use: boss',
];
export const task = (handle: string, text: string) => [`> task [${handle}]: kid:`, `  >> ${text}`];
export const envelope = (final_result: unknown, task_summary = 'summary'): Turn => ({
  fields: { task_summary, final_result },
});
export const kid = (turn: Turn, ...expect: string[]): Turn => ({ expect: ['Be the kid.', ...expect], ...turn });
export const boss = (turn: Turn): Turn => ({ absent: ['Be the kid.'], ...turn });
