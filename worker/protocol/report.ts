/** What a report's page is given beside its calls. All of it comes from a trace, and so is masked, and a stranger's. */
export interface ReportedRun {
  /** The file's name. */
  program: string;
  /** How it ended, then when it began and the like. */
  facts: string[];
  /** What the trace or the page lacks. */
  notes: string[];
  errors: { title: string; traceback: string; call?: number }[];
  output: { category: string; text: string }[];
}
