/** Values, scopes and sites: the layer that all of the interpreter, and the inspector, read. */
export * from './binding';
export * from './configuration';
export * from './failure';
export * from './lane';
export * from './scope';
export * from './semaphore';
