use porthole_protocol::{Answer, Ask, Label, Question};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::pluralize;

const MAX_QUESTIONS: usize = 10;

pub struct AskQuestions;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    questions: Vec<Question>,
}

impl Tool for AskQuestions {
    type Args = Args;
    type Prepared = Vec<Question>;

    const SPEC: Spec<'static> = Spec::new(
        "question",
        "Ask the user what only they can decide, and wait. They can always \
         type an answer of their own.",
    )
    .always_loaded()
    .kind(ToolKind::Question)
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES)
    .aliases(&["ask_user", "ask_user_question", "ask"])
    .claude_code_names(&["AskUserQuestion"]);

    async fn prepare(
        &self,
        Args { questions }: Args,
        _: &PrepareContext,
    ) -> Result<Plan<Vec<Question>>> {
        let blank = questions.iter().any(|question| question.question.trim().is_empty());
        if blank || !(1..=MAX_QUESTIONS).contains(&questions.len()) {
            let message = format!("Give 1 to {MAX_QUESTIONS} questions, none of them empty.");
            return Err(ToolError::invalid(message));
        }
        let subject = match &questions[..] {
            [only] => only.question.clone(),
            several => pluralize(several.len(), "question"),
        };
        let access = Self::SPEC.access("*");
        Ok(Plan::new(questions, Label::new("Asking", "Asked", subject)).needs(access))
    }

    async fn run(&self, questions: Vec<Question>, cx: &RunContext) -> Result<Output> {
        let ask = Ask::Questions { questions: questions.clone() };
        let Answer::Choices { choices } = cx.ports().prompter.ask(ask).await? else {
            return Err(ToolError::Refused("The user gave no answer.".to_owned()));
        };
        let answers = questions.iter().zip(choices).map(|(question, chosen)| {
            let answer = if chosen.is_empty() { "(none)".to_owned() } else { chosen.join("; ") };
            format!("{}\nAnswer: {answer}", question.question)
        });
        Ok(Output::text(answers.collect::<Vec<_>>().join("\n\n")))
    }
}
