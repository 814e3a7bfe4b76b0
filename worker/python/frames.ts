/** Python's frames, as `lib/kedi_kernel/tracing/` describes them. */
import type { PythonBreakpoints } from './tracing';
import type { PyObject, Value } from './values';

/** A frame of the user's code: a fence, a prelude, a `.py` file, or a function or class in one. */
export interface PythonPlace {
  path: string;
  line: number;
  /** Null for a fence's own top level. */
  name: string | null;
  /** The same for the frames that share their globals. */
  globals: number;
  /** For `readFrames`, while the frame waits for us. */
  number?: number;
  /** A frame that an error has ended brings its contents. Of those that share their `globals`, the first has them. */
  ended?: FrameContents & { globals?: FrameVariable[] };
  /** On the innermost frame: the asyncio task that runs it. */
  task?: number;
  /** On the innermost frame, where a step follows another task: whether that step ends here. */
  endsStep?: boolean;
  /** On the innermost frame, if it awaits this call on another kernel thread: that thread. */
  awaitsOn?: number;
}

/** A variable whose object has changed since an error was raised has only a copy from then, or its type. */
export type FrameVariable =
  [name: string, value: Value] | [name: string, value: null, type: string, copy: string | null];

export interface LibraryFrame {
  name: string;
  path: string;
  line: number;
}

export interface FrameContents {
  variables: FrameVariable[];
  /** Between a frame of a `.py` file and the user's next one, innermost first. */
  callers?: LibraryFrame[];
}

/** An error that a thread did not catch, or one that has only just been raised. */
export interface PythonRaise {
  type: string;
  message: string;
  exception: PyObject;
  isUncaught: boolean;
}

export interface FrameOperations {
  /**
   * Replaces what could stop Python. `callback` is called with the frames, the line (null within a statement) and the
   * `PythonMarks`. That for errors is called with the frames and a `PythonRaise`.
   */
  trace(
    callback: number,
    breakpoints: PythonBreakpoints,
    steps: [thread: number, depth: number, task: number | null][],
    pausing: number[],
    errors: [callback: number, everyRaise: boolean, hasCleanups: boolean],
  ): null;
  /** Null for a frame that has run on. */
  readFrames(frames: [number: number, isGlobals: boolean][]): (FrameContents | null)[];
  failedFrames(exception: PyObject): PythonPlace[];
  setFrameVariable(frame: number, isGlobal: boolean, name: string, value: Value): boolean;
}
