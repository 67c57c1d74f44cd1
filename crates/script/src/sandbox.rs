//! Runs JavaScript on a thread of its own, within limits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use porthole_tool::{Calls, Category, InnerCall, ToolError};
use rquickjs::{CatchResultExt, CaughtError, Context, Ctx, Exception, Function, Module, Runtime};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

/// Time spent waiting for a tool, or for the user's approval of it, does not count.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_CALLS: u32 = 50;
const MAX_MEMORY: usize = 64 << 20;
const MAX_STACK: usize = 512 << 10;
const MAX_PRINTED_BYTES: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error("{0}")]
    Threw(String),
    #[error("It was stopped after computing for {0:?}. Look for a loop that never ends")]
    TooSlow(Duration),
    #[error("It was stopped for using more than 64 MB. Work on less at a time")]
    OutOfMemory,
    #[error("It waits for a promise that nothing will settle. Await only calls of tools")]
    Stuck,
    #[error("It was stopped")]
    Cancelled,
}

impl From<ScriptError> for ToolError {
    fn from(error: ScriptError) -> Self {
        match error {
            ScriptError::Cancelled => Self::Cancelled,
            other => Self::failed(other),
        }
    }
}

pub struct Sandbox {
    /// With `None`, the code can call no tool.
    pub calls: Option<Arc<dyn Calls>>,
    pub category: Category,
    pub time_limit: Duration,
    pub cancel: CancellationToken,
}

pub struct Finished {
    /// What the code printed with `console`.
    pub printed: String,
    pub value: Result<String, ScriptError>,
}

/// What the running code and its limits share.
struct Execution {
    sandbox: Sandbox,
    runtime: Handle,
    deadline: Cell<Instant>,
    calls_made: Cell<u32>,
    printed: RefCell<String>,
}

impl Sandbox {
    /// Dropping the future stops the code too. A value that is no string is given as JSON.
    pub async fn run<Code>(self, code: Code) -> Finished
    where
        Code: for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<rquickjs::Value<'js>> + Send + 'static,
    {
        let sandbox = Self { cancel: self.cancel.child_token(), ..self };
        let _stop = sandbox.cancel.clone().drop_guard();
        let runtime = Handle::current();
        let on_thread = move || {
            let deadline = Cell::new(Instant::now() + sandbox.time_limit);
            let (calls_made, printed) = Default::default();
            let execution = Rc::new(Execution { sandbox, runtime, deadline, calls_made, printed });
            Finished { value: execution.evaluate(code), printed: execution.printed.take() }
        };
        tokio::task::spawn_blocking(on_thread).await.unwrap_or_else(|panic| Finished {
            printed: String::new(),
            value: Err(ScriptError::Threw(panic.to_string())),
        })
    }
}

impl Execution {
    fn evaluate<Code>(self: &Rc<Self>, code: Code) -> Result<String, ScriptError>
    where
        Code: for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<rquickjs::Value<'js>>,
    {
        let runtime = Runtime::new().map_err(|_| ScriptError::OutOfMemory)?;
        runtime.set_memory_limit(MAX_MEMORY);
        runtime.set_max_stack_size(MAX_STACK);
        let execution = Rc::clone(self);
        runtime.set_interrupt_handler(Some(Box::new(move || execution.reason_to_stop().is_some())));
        let context = Context::full(&runtime).map_err(|_| ScriptError::OutOfMemory)?;
        context.with(|ctx| {
            let value = self.install(&ctx).and_then(|()| as_text(&ctx, code(&ctx)?));
            value
                .catch(&ctx)
                .map_err(|caught| self.reason_to_stop().unwrap_or_else(|| explain(&caught)))
        })
    }

    fn reason_to_stop(&self) -> Option<ScriptError> {
        if self.sandbox.cancel.is_cancelled() {
            return Some(ScriptError::Cancelled);
        }
        (Instant::now() > self.deadline.get())
            .then_some(ScriptError::TooSlow(self.sandbox.time_limit))
    }

    fn install(self: &Rc<Self>, ctx: &Ctx<'_>) -> rquickjs::Result<()> {
        let execution = Rc::clone(self);
        let call_tool = move |ctx: Ctx<'_>, tool: String, json: String| {
            execution.call_tool(tool, &json).map_err(|why| Exception::throw_message(&ctx, &why))
        };
        let execution = Rc::clone(self);
        let print = move |line: String| execution.print(&line);
        let install: Function =
            default_export(ctx, "prelude.js", include_str!("prelude.js"))?.get()?;
        install.call((Function::new(ctx.clone(), call_tool)?, Function::new(ctx.clone(), print)?))
    }

    fn call_tool(&self, tool: String, json: &str) -> Result<String, String> {
        let Sandbox { calls, category, cancel, .. } = &self.sandbox;
        let calls = calls.as_ref().ok_or("A plugin cannot call tools while it is being loaded")?;
        check_category(*category, &tool, calls.as_ref())?;
        if self.calls_made.replace(self.calls_made.get() + 1) >= MAX_CALLS {
            return Err(format!("A script may make {MAX_CALLS} calls. Do the rest in another"));
        }
        let arguments = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let started = Instant::now();
        // In a task of its own, the call gets its result though this code is stopped meanwhile.
        let calls = Arc::clone(calls);
        let running = async move { calls.run(vec![InnerCall { tool, arguments }]).await };
        let finished = self.runtime.block_on(self.runtime.spawn(running));
        self.deadline.set(self.deadline.get() + started.elapsed());

        let results = finished.map_err(|error| error.to_string())?;
        match results.map_err(|error| error.to_string())?.pop() {
            Some(result) if !result.failed && !cancel.is_cancelled() => Ok(result.text),
            result => Err(result.map(|result| result.text).unwrap_or_default()),
        }
    }

    fn print(&self, line: &str) {
        let mut printed = self.printed.borrow_mut();
        let room = MAX_PRINTED_BYTES.saturating_sub(printed.len());
        if room > 0 {
            printed.extend([&line[..line.floor_char_boundary(room)], "\n"]);
        }
    }
}

/// Runs a module, which can import nothing.
pub fn default_export<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    source: &str,
) -> rquickjs::Result<rquickjs::Value<'js>> {
    let (module, evaluated) = Module::declare(ctx.clone(), name, source)?.eval()?;
    evaluated.finish::<()>()?;
    module.get("default")
}

fn as_text<'js>(ctx: &Ctx<'js>, mut value: rquickjs::Value<'js>) -> rquickjs::Result<String> {
    if let Some(promise) = value.as_promise() {
        value = promise.finish()?;
    }
    let text = match value.as_string() {
        Some(text) => Some(text.clone()),
        None => ctx.json_stringify(value)?,
    };
    text.map_or(Ok(String::new()), |text| text.to_string())
}

fn explain(caught: &CaughtError<'_>) -> ScriptError {
    let message = caught.to_string();
    match caught {
        CaughtError::Error(rquickjs::Error::WouldBlock) => ScriptError::Stuck,
        // With no memory left for an error, QuickJS throws null.
        CaughtError::Value(value) if value.is_null() => ScriptError::OutOfMemory,
        _ if message.contains("out of memory") => ScriptError::OutOfMemory,
        _ => {
            let is_users = |line: &&str| !line.contains("prelude.js") && !line.contains("(native)");
            let lines: Vec<&str> = message.lines().filter(is_users).take(40).collect();
            ScriptError::Threw(lines.join("\n"))
        }
    }
}

fn check_category(category: Category, wanted: &str, calls: &dyn Calls) -> Result<(), String> {
    if category == Category::System {
        return Ok(());
    }
    let tools = calls.tools();
    let specs = tools.iter().map(|tool| tool.spec());
    let allowed: Vec<&str> =
        specs.filter(|spec| category.includes(spec.category)).map(|spec| spec.name).collect();
    if allowed.contains(&wanted) {
        return Ok(());
    }
    Err(format!("This plugin's category lets it call only {}, not {wanted}", allowed.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tool::evaluate;

    async fn run(code: &str, time_limit: Duration) -> Result<String, ScriptError> {
        let cancel = CancellationToken::new();
        let sandbox = Sandbox { calls: None, category: Category::System, time_limit, cancel };
        let code = code.to_owned();
        sandbox.run(move |ctx| evaluate(ctx, &code)).await.value
    }

    #[tokio::test]
    async fn gives_the_return_or_the_last_expression() {
        let cases = [
            ("6 * 7", "42"),
            ("const n = await Promise.resolve(2); ({ n })", r#"{"n":2}"#),
            ("if (true) return 'early'; 'late' // the end", "early"),
            ("(async () => 'promised')()", "promised"),
            ("let nothing;", ""),
            ("[typeof fetch, typeof require, typeof std].join()", "undefined,undefined,undefined"),
        ];
        for (code, expected) in cases {
            assert_eq!(run(code, TIME_LIMIT).await.unwrap(), expected, "{code}");
        }
    }

    #[tokio::test]
    async fn names_what_went_wrong() {
        let cases = [
            ("const a = []; for (;;) a.push(new Array(1e6).fill(1))", "64 MB"),
            ("function deep() { return deep() + 1 } deep()", "stack"),
            ("await new Promise(() => {})", "nothing will settle"),
            ("await import('os')", "os"),
            ("\n\nnull.total", ":3"),
            ("const = 1", "name"),
        ];
        for (code, expected) in cases {
            let message = run(code, TIME_LIMIT).await.unwrap_err().to_string();
            assert!(message.contains(expected), "{code}: {message}");
        }
    }

    #[tokio::test]
    async fn a_loop_cannot_catch_its_own_stop() {
        for code in ["for (;;) { try { for (;;); } catch {} }", "for (;;) await null"] {
            let stopped = run(code, Duration::from_millis(50)).await;
            assert!(matches!(stopped, Err(ScriptError::TooSlow(_))), "{code}: {stopped:?}");
        }
    }
}
