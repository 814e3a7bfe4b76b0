"""What the worker can ask, by name. `worker/python/operations.ts` gives each one's parameters."""

from __future__ import annotations

import sys

from . import contracts, copies, describe, env_files, failures, fragments, iteration, procedures, wire
from .tracing import control, raises, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Operation = Callable[..., object]


def on_first_use(module: str, function: str) -> Operation:
    """For what most programs never ask, whose imports every launch would otherwise wait for."""
    name = f"{__package__}.{module}"

    def operation(*arguments: object) -> object:
        __import__(name)
        return getattr(sys.modules[name], function)(*arguments)

    return operation


OPERATIONS: dict[str, Operation] = {
    # Running the program
    "release": wire.release,
    "keep": wire.hold,
    "str": str,
    "isCallable": callable,
    "run": fragments.run,
    "raiseError": failures.raise_error,
    "runPrelude": fragments.run_prelude,
    "runMain": on_first_use("program", "run_main"),
    "endMain": on_first_use("program", "end_main"),
    "mainGlobals": on_first_use("program", "main_globals"),
    "writeOutput": on_first_use("program", "write_output"),
    "preludeValue": fragments.prelude_value,
    "shareFile": fragments.share_file,
    "items": on_first_use("readings", "read_items"),
    "runAndRead": on_first_use("readings", "run_and_read"),
    "readVariables": on_first_use("readings", "read_variables"),
    "close": iteration.Iteration.close,
    "exactContract": contracts.exact_contract,
    "validate": contracts.validate,
    "defineProcedure": procedures.define_procedure,
    "defineRecord": on_first_use("records", "define_record"),
    "namesOfFragment": on_first_use("names", "of_fragment"),
    "namesOfPrelude": on_first_use("names", "of_prelude"),
    "textForm": on_first_use("text_form", "text_form"),
    "adaptDotenv": env_files.adapt_dotenv,
    "relayInput": on_first_use("terminal", "relay_input"),
    "reportWaits": on_first_use("waits", "report_waits"),
    "survey": on_first_use("survey", "survey"),
    "fromJson": on_first_use("injection", "from_json"),
    "readLiteral": on_first_use("injection", "read_literal"),
    "watchArgv": on_first_use("argv", "watch"),
    "wasArgvRead": on_first_use("argv", "was_read"),
    "publicNames": on_first_use("injection", "public_names"),
    # Suites
    "namesAtFailure": on_first_use("suites", "names_at_failure"),
    "datasetRows": on_first_use("suites", "dataset_rows"),
    "reprOf": on_first_use("suites", "repr_of"),
    "explainAsserts": on_first_use("asserts", "explain_asserts"),
    "explanationOf": on_first_use("asserts", "explanation_of"),
    "scoreOf": on_first_use("suites", "score_of"),
    # Model calls
    "attachmentsOf": on_first_use("attachments", "attachments_of"),
    "toJson": on_first_use("answers", "to_json"),
    "schemaOf": on_first_use("answers", "schema_of"),
    "answerType": on_first_use("answers", "answer_type"),
    "judgeAnswer": on_first_use("answers", "judge_answer"),
    "processHistory": on_first_use("conversation", "process_history"),
    "describeTool": on_first_use("tools", "describe_tool"),
    "resultSchema": on_first_use("tools", "result_schema"),
    "checkArguments": on_first_use("tools", "check_arguments"),
    "runTool": on_first_use("tools", "run_tool"),
    "classNameOf": on_first_use("tools", "class_name_of"),
    "base64From": on_first_use("tools", "base64_from"),
    "callHandler": on_first_use("tools", "call_handler"),
    "handlersIn": on_first_use("tools", "handlers_in"),
    "layerOfCapability": on_first_use("tools", "layer_of_capability"),
    "makeRecord": on_first_use("subagents", "make_record"),
    "taskIdOf": on_first_use("subagents", "task_id_of"),
    "setTaskStatus": on_first_use("subagents", "set_task_status"),
    "recordContract": on_first_use("subagents", "record_contract"),
    "judgeResult": on_first_use("subagents", "judge_result"),
    # The debugger
    "describe": describe.describe,
    "describeChildren": describe.describe_children,
    "openTable": on_first_use("tables.views", "open_table"),
    "tablePage": on_first_use("tables.views", "read_page"),
    "tableTexts": on_first_use("tables.views", "read_texts"),
    "sortTable": on_first_use("tables.views", "sort_rows"),
    "beginFilter": on_first_use("expressions.row_filters", "begin_filter"),
    "hideCells": on_first_use("expressions.row_filters", "hide_cells"),
    "endFilter": on_first_use("expressions.row_filters", "end_filter"),
    "clearFilter": on_first_use("expressions.row_filters", "clear_filter"),
    "readPicture": on_first_use("pictures", "read_picture"),
    "watchImports": on_first_use("sources", "watch_imports"),
    "keepHistory": copies.keep_history,
    "fullCopiesOf": copies.full_copies_of,
    "trace": control.configure,
    "readFrames": variables.read_frames,
    "failedFrames": raises.failed_frames,
    "evaluate": on_first_use("expressions.evaluation", "evaluate"),
    "replaceVariable": fragments.replace_variable,
    "partsOfTarget": on_first_use("changes", "parts_of_target"),
    "setPart": on_first_use("changes", "set_part"),
    "setFrameVariable": on_first_use("changes", "set_frame_variable"),
    "setPreludeName": on_first_use("changes", "set_prelude_name"),
    "runLine": on_first_use("console", "run_line"),
    "interruptLine": on_first_use("console", "interrupt_line"),
    "copiesOf": wire.copies_of,
    "runsProgramCode": on_first_use("changes", "runs_program_code"),
}
