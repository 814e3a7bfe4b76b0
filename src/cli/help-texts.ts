/** What `--help` says below a command's options. */

export const RUN_HELP = `
Arguments:
  Words after a .kedi file go to the program, unless they are options above.
  --model, --call, --set and --globals must come before the file. So must all
  options for a Python program. Everything after -- goes to the program.
  Values are Python literals, so text needs quotes: --set 'queue="billing"'.
  --set may be repeated, and wins over --globals.

Output:
  Secrets are masked in standard error, and in standard output unless that goes
  to a file. Writes to /dev/stdout and /dev/stderr are treated alike; on Linux
  they need mkfifo and a writable temporary folder.

Signals, also under test and eval:
  The first SIGINT, SIGTERM or SIGHUP goes to the program's Python, and no new
  model request is sent until the program carries on. Ctrl-C raises
  KeyboardInterrupt, so finally, with and atexit run. A second signal ends the
  program and its children at once; signals within 40 ms count as one. Children
  get SIGINT and SIGHUP too when this command leads its process group or is in
  a terminal's foreground, and have two seconds after the program's end.
  On Windows only Ctrl-C reaches the program.`;

export const DOCTOR_HELP = `
The model is that of --model, else the file's first top-level "> model:", else
the default. The file is not run, so its "> settings:" do not apply.

--call sends two or three requests, which the provider bills. Each may take
120 s, and none is retried. It checks in turn:
  Key        the provider accepts the credentials
  URL        the endpoint is reached
  TLS        the certificate is trusted
  Model      the model answers
  Structure  the answer has the type that was asked for
  Tools      the model calls a tool and is sent its result`;
