use std::collections::HashSet;

use porthole_protocol::{Effect, Label, Todo, TodoStatus, Tone, View};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_TODOS: usize = 200;

pub struct TodoWrite;

#[derive(Deserialize, JsonSchema)]
pub struct WriteArgs {
    todos: Vec<Todo>,
}

impl Tool for TodoWrite {
    type Args = WriteArgs;
    type Prepared = Vec<Todo>;

    const SPEC: Spec<'static> = Spec::new(
        "todowrite",
        "Set the whole todo list, which the user sees. Use it for work of \
         several steps, and update it as you go.",
    )
    .always_loaded()
    .kind(ToolKind::Plan)
    .risk(ToolRisk::Internal)
    .aliases(&["update_plan", "update_todos", "task_create", "task_update"]);

    async fn prepare(
        &self,
        WriteArgs { mut todos }: WriteArgs,
        _: &PrepareContext,
    ) -> Result<Plan<Vec<Todo>>> {
        if todos.len() > MAX_TODOS {
            return Err(ToolError::invalid(format!("Keep the list to {MAX_TODOS} todos.")));
        }
        assign_ids(&mut todos);
        check(&todos).map_err(ToolError::invalid)?;
        Ok(Plan::new(todos, Label::new("Updating", "Updated", "the plan"))
            .needs(Self::SPEC.access("*")))
    }

    async fn run(&self, todos: Vec<Todo>, _: &RunContext) -> Result<Output> {
        Ok(show(todos.clone()).effect(Effect::Todos { todos }))
    }
}

pub struct TodoRead;

#[derive(Deserialize, JsonSchema)]
pub struct ReadArgs {}

impl Tool for TodoRead {
    type Args = ReadArgs;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new("todoread", "Read the todo list.")
        .key("todowrite")
        .kind(ToolKind::Plan)
        .risk(ToolRisk::Internal)
        .category(Category::Readonly)
        .aliases(&["task_list", "task_get"]);

    async fn prepare(&self, _: ReadArgs, _: &PrepareContext) -> Result<Plan<()>> {
        Ok(Plan::new((), Label::new("Reading", "Read", "the plan"))
            .needs(Self::SPEC.access("*"))
            .overlapping())
    }

    async fn run(&self, (): (), cx: &RunContext) -> Result<Output> {
        Ok(show(cx.ports().session.todos()))
    }
}

/// A todo without an id gets its place in the list, or the next number that is free.
fn assign_ids(todos: &mut [Todo]) {
    let mut taken: HashSet<String> = todos.iter().map(|todo| todo.id.clone()).collect();
    for (todo, mut number) in todos.iter_mut().zip(1..).filter(|(todo, _)| todo.id.is_empty()) {
        while !taken.insert(number.to_string()) {
            number += 1;
        }
        todo.id = number.to_string();
    }
}

fn check(todos: &[Todo]) -> Result<(), String> {
    let mut ids = HashSet::new();
    for Todo { id, content, .. } in todos {
        if content.trim().is_empty() {
            return Err(format!("Todo {id} has no content."));
        }
        if !ids.insert(id) {
            return Err(format!("Two todos have the id {id}. Give each its own."));
        }
    }
    if let Some(id) = todos.iter().flat_map(|todo| &todo.blocked_by).find(|id| !ids.contains(id)) {
        return Err(format!(
            "blockedBy names {id}, which is not in the list. Send the whole list."
        ));
    }
    // A todo that can never start, however many others finish first, is part of a cycle.
    let mut waiting = ids;
    let can_start = |todo: &Todo, waiting: &HashSet<&String>| {
        waiting.contains(&todo.id) && !todo.blocked_by.iter().any(|id| waiting.contains(id))
    };
    while let Some(todo) = todos.iter().find(|todo| can_start(todo, &waiting)) {
        waiting.remove(&todo.id);
    }
    match todos.iter().find(|todo| waiting.contains(&todo.id)) {
        Some(todo) => Err(format!("Todo {} can never start: blockedBy goes in a circle.", todo.id)),
        None => Ok(()),
    }
}

fn show(todos: Vec<Todo>) -> Output {
    if todos.is_empty() {
        return Output::text("The todo list is empty.");
    }
    let lines: Vec<String> = todos.iter().map(|todo| line(todo, &todos)).collect();
    let count = |status| todos.iter().filter(|todo| todo.status == status).count();
    let (done, wanted) = (count(TodoStatus::Completed), todos.len() - count(TodoStatus::Cancelled));
    let tone = if done == wanted { Tone::Good } else { Tone::Plain };
    let note = format!("{done} of {wanted} done");
    Output::text(lines.join("\n")).note(tone, note).view(View::Todos { todos })
}

fn line(todo: &Todo, all: &[Todo]) -> String {
    let status = match todo.status {
        TodoStatus::Pending => "pending",
        TodoStatus::InProgress => "in_progress",
        TodoStatus::Completed => "completed",
        TodoStatus::Cancelled => "cancelled",
    };
    let open =
        all.iter().filter(|t| matches!(t.status, TodoStatus::Pending | TodoStatus::InProgress));
    let blockers: Vec<&str> =
        open.filter(|other| todo.blocked_by.contains(&other.id)).map(|t| t.id.as_str()).collect();
    let line = format!("{}. [{status}] {}", todo.id, todo.content);
    if blockers.is_empty() { line } else { format!("{line} (blocked by {})", blockers.join(", ")) }
}
