/** The ways in which a stopped lane can move, by the names of their DAP requests. */
const MOVEMENTS = ['continue', 'next', 'stepIn', 'stepOut', 'stepBack', 'reverseContinue'] as const;

export type Movement = (typeof MOVEMENTS)[number];

export function isMovement(command: string): command is Movement {
  return MOVEMENTS.includes(command as Movement);
}

/** These stay within the lane's history, so nothing runs. */
export function isBackward(movement: Movement): boolean {
  return movement === 'stepBack' || movement === 'reverseContinue';
}
