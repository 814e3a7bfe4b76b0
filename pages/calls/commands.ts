/** The editor's commands that take a call, as buttons. */
export const CALL_COMMANDS = {
  compareCall: { text: 'Compare', label: 'Compare with the previous run' },
  restartFresh: { text: 'Ask anew', label: 'Restart, asking this call anew and reusing the rest' },
  restartKeeping: { text: 'Keep', label: 'Restart, keeping this answer although its prompt changes' },
};

export type CallCommand = keyof typeof CALL_COMMANDS;
