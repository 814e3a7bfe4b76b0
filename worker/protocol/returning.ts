/** A place in a run, in terms by which the next run finds it after an edit. It is not masked, and goes to no client. */

/** One frame of the place. */
export interface Step {
  name: string;
  path: string;
  line: number;
  isPython: boolean;
  /** Of Kedi: the pass of each loop around the line, outermost first. */
  passes: number[];
  /** Of Kedi: which call it is among those of its name that one pass of one statement makes. */
  call: string;
  /** Of Python, whose passes nobody counts: the variables that tell them apart, with their values as text. */
  marks: Record<string, string>;
}

export interface ReturnPoint {
  /** Outermost first: the Kedi frames, and then the Python frames that the last of those has called. */
  steps: Step[];
  /** The place is this boundary of the statement's model call. */
  boundary?: 'model_input' | 'model_result' | 'model_rejected';
  /** The place is the first statement of the last frame. For Python, that lies at or after its `line`. */
  isStart?: true;
  /** One lane led there, so a later statement shows that the place was missed. */
  isInOrder: boolean;
}

export interface MarkedPlace extends ReturnPoint {
  /** The names of the frames that run within a model call. */
  tools: string[];
  /** By path: the text of each of the run's files. */
  texts: Record<string, string>;
}
