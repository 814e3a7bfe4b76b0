//! Finds the Kedi debug adapter and fills in launch fields. All debugging logic is in the adapter.

use zed_extension_api::{
    self as zed,
    serde_json::{self, json, Map, Value},
    settings::LspSettings,
    DebugAdapterBinary, DebugConfig, DebugRequest, DebugScenario, DebugTaskDefinition, Result,
    StartDebuggingRequestArguments, StartDebuggingRequestArgumentsRequest as RequestKind, Worktree,
};

const NOT_INSTALLED: &str = "kedi-debugger is neither in this project nor on PATH. In a clone of the debugger, run \
    `npm ci && npm install --global .`, or give its path in the setting dap.kedi.binary.";
const LAUNCH_ONLY: &str = "This extension cannot attach to a program: \"request\" must be \"launch\".";

struct KediDebugger;

impl zed::Extension for KediDebugger {
    fn new() -> Self {
        Self
    }

    fn get_dap_binary(
        &mut self,
        adapter: String,
        task: DebugTaskDefinition,
        user_path: Option<String>,
        worktree: &Worktree,
    ) -> Result<DebugAdapterBinary> {
        let root = worktree.root_path();
        // `which` sees into an ignored node_modules, which `read_text_file` need not.
        let command = user_path
            .or_else(|| worktree.which(&format!("{root}/node_modules/.bin/kedi-debugger")))
            .or_else(|| worktree.which("kedi-debugger"))
            .ok_or(NOT_INSTALLED)?;

        let mut launch: Map<String, Value> = serde_json::from_str(&task.config).map_err(|error| error.to_string())?;
        launch.retain(|_, value| !value.is_null());
        launch.entry("cwd").or_insert(json!(root));
        if let Some(python) = language_server_python(worktree) {
            launch.entry("python").or_insert(json!(python));
        }
        let launch = Value::Object(launch);

        Ok(DebugAdapterBinary {
            command: Some(command),
            arguments: vec!["--stdio".into()],
            envs: worktree.shell_env(),
            cwd: Some(root),
            connection: None,
            request_args: StartDebuggingRequestArguments {
                configuration: launch.to_string(),
                request: self.dap_request_kind(adapter, launch)?,
            },
        })
    }

    fn dap_request_kind(&mut self, _adapter: String, config: Value) -> Result<RequestKind> {
        match config["request"].as_str() {
            Some("launch") => Ok(RequestKind::Launch),
            _ => Err(LAUNCH_ONLY.into()),
        }
    }

    /// Serves the new-session dialog. Paths go through unchecked, since Zed fills in `$ZED_...` variables later.
    fn dap_config_to_scenario(&mut self, config: DebugConfig) -> Result<DebugScenario> {
        let DebugRequest::Launch(launch) = config.request else {
            return Err(LAUNCH_ONLY.into());
        };
        let env: Map<String, Value> = launch.envs.into_iter().map(|(name, value)| (name, value.into())).collect();
        let mut fields = json!({ "request": "launch", "program": launch.program, "args": launch.args, "env": env });
        if let Some(cwd) = launch.cwd {
            fields["cwd"] = cwd.into();
        }
        if let Some(stop) = config.stop_on_entry {
            fields["stopOnEntry"] = stop.into();
        }
        Ok(DebugScenario {
            label: config.label,
            adapter: config.adapter,
            build: None,
            config: fields.to_string(),
            tcp_connection: None,
        })
    }
}

/// The Python that the user chose for Kedi's language server.
fn language_server_python(worktree: &Worktree) -> Option<String> {
    let LspSettings { settings, binary, .. } = LspSettings::for_worktree("kedi-lsp", worktree).ok()?;
    match settings.unwrap_or_default()["python_path"].as_str().map(str::trim) {
        Some(path) if !path.is_empty() => Some(path.into()),
        _ => binary?.path.filter(|path| is_python(path)),
    }
}

/// Tells `python`, `python3.12` and `python.exe` from a server's own script, such as `python-lsp`.
fn is_python(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python"
}

zed::register_extension!(KediDebugger);
