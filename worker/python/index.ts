/** Python, as the interpreter and the inspector see it. */
export * from './bridge';
export type * from './expressions';
export * from './failures';
export type * from './frames';
export * from './holds';
export * from './operations';
export type * from './readings';
export * from './tables';
export type * from './tracing';
export * from './values';
