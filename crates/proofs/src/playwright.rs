//! A proof as a plain Playwright test.

use porthole_protocol::{Proof, ProofAction, ProofStep};
use serde_json::json;

const WATCH_CONSOLE: &str = r#"const errors = [];
page.on("pageerror", (error) => errors.push(error.message));
page.on("console", (message) => {
  const isRequest = message.text().startsWith("Failed to load resource");
  if (message.type() === "error" && !isRequest) errors.push(message.text());
});"#;

const ACCEPT_DIALOGS: &str = r#"page.on("dialog", (dialog) => dialog.accept());"#;

const ANSWER_DIALOGS: &str = r#"const answers = [];
page.on("dialog", (dialog) => {
  if (dialog.type() === "beforeunload" && answers[0]?.accept !== false) return dialog.accept();
  const answer = answers.shift();
  expect.soft(answer, `an answer to "${dialog.message()}"`).toBeDefined();
  return answer?.accept ? dialog.accept(answer.value ?? dialog.defaultValue()) : dialog.dismiss();
});"#;

/// Playwright clicks the middle, where a container may have a button.
const OWN_SPOT: &str = r#"const ownSpot = (locator) =>
  locator.evaluate((element) => {
    if (element.matches("a, button, input, label, select, summary, textarea")) return undefined;
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = element.getBoundingClientRect();
    const shares = [0.5, 0.3, 0.7, 0.1, 0.9, 0.01, 0.99];
    const spots = shares.flatMap((down) =>
      shares.map((across) => ({ x: box.width * across, y: box.height * down })),
    );
    const hitAt = ({ x, y }) => element.getRootNode().elementFromPoint(box.x + x, box.y + y);
    return spots.find((spot) => hitAt(spot) === element);
  });"#;

pub fn playwright_test(name: &str, proof: &Proof) -> String {
    let mut helpers = vec![if proof.answers_dialogs() { ANSWER_DIALOGS } else { ACCEPT_DIALOGS }];
    if proof.steps.iter().any(|step| step.no_console_errors == Some(true)) {
        helpers.push(WATCH_CONSOLE);
    }
    if proof.steps.iter().any(may_click_container) {
        helpers.push(OWN_SPOT);
    }
    let mut lines: Vec<String> = helpers.iter().flat_map(|it| it.lines()).map(Into::into).collect();
    let opening = ProofStep { url: Some(proof.url.clone()), ..ProofStep::of(ProofAction::Open) };
    let steps = [&[opening], proof.steps.as_slice()].concat();
    // A dialog holds up the step that opens it, so its answer has to be there first.
    for group in steps.chunk_by(|_, next| next.is_dialog()) {
        let (step, dialogs) = (&group[0], &group[1..]);
        lines.extend(dialogs.iter().flat_map(statements));
        lines.extend(statements(step));
        if !dialogs.is_empty() {
            lines.push("await expect.poll(() => answers).toEqual([]);".to_owned());
        }
    }
    format!(
        "import {{ expect, test }} from \"@playwright/test\";\n\n\
         test({}, async ({{ page }}) => {{\n  {}\n}});\n",
        json!(name),
        lines.join("\n  ")
    )
}

fn may_click_container(step: &ProofStep) -> bool {
    let is_control = matches!(step.role.as_deref(), Some("button" | "link" | "checkbox" | "radio"));
    step.action == ProofAction::Click && !is_control
}

fn statements(step: &ProofStep) -> Vec<String> {
    let value = match step.variable() {
        Some(variable) => format!("process.env[{}]", json!(variable)),
        None => json!(step.value).to_string(),
    };
    let (target, key) = (locator(step), json!(step.key));
    let call = match (step.action, &target) {
        (ProofAction::Open, _) => format!("page.goto({})", json!(step.url)),
        (ProofAction::Reload, _) => "page.reload()".to_owned(),
        (ProofAction::Back, _) => "page.goBack()".to_owned(),
        (ProofAction::Dialog, _) => {
            let text = step.value.as_ref().map(|_| format!(", value: {value}")).unwrap_or_default();
            return vec![format!("answers.push({{ accept: {}{text} }});", !step.dismisses())];
        }
        (ProofAction::Press, None) => format!("page.keyboard.press({key})"),
        (_, None) => return vec!["expect(errors).toEqual([]);".to_owned()],
        (ProofAction::Expect, Some(target)) => {
            let statement = |matcher| format!("await expect({target}).{matcher};");
            return matchers(step, &value).into_iter().map(statement).collect();
        }
        (ProofAction::Click, Some(target)) if may_click_container(step) => {
            format!("{target}.click({{ position: await ownSpot({target}) }})")
        }
        (ProofAction::Click, Some(target)) => format!("{target}.click()"),
        (ProofAction::Hover, Some(target)) => format!("{target}.hover()"),
        (ProofAction::Fill, Some(target)) => format!("{target}.fill({value})"),
        (ProofAction::Select, Some(target)) => format!("{target}.selectOption({value})"),
        (ProofAction::Press, Some(target)) => format!("{target}.press({key})"),
    };
    vec![format!("await {call};")]
}

fn matchers(step: &ProofStep, value: &str) -> Vec<String> {
    let mut all = Vec::new();
    all.extend(step.visible.map(|_| "toBeVisible()".to_owned()));
    all.extend(step.absent.map(|_| "toHaveCount(0)".to_owned()));
    all.extend(step.text.iter().map(|text| format!("toHaveText({})", json!(text))));
    all.extend(step.contains.iter().map(|text| format!("toContainText({})", json!(text))));
    all.extend(step.value.iter().map(|_| format!("toHaveValue({value})")));
    let styles = step.style.iter().flatten();
    all.extend(styles.map(|(name, value)| format!("toHaveCSS({}, {})", json!(name), json!(value))));
    all
}

fn locator(step: &ProofStep) -> Option<String> {
    let role = json!(step.role);
    let Some(selector) = &step.selector else {
        return step.role.as_ref().map(|_| match &step.name {
            Some(name) => {
                format!("page.getByRole({role}, {{ name: {}, exact: true }})", json!(name))
            }
            None => format!("page.getByRole({role})"),
        });
    };
    let mut parts: Vec<&str> = selector.split(" >>> ").collect();
    let last = json!(parts.pop());
    // Playwright looks into shadow roots by itself, and into a frame only when it is told to.
    let enter = |part: &&str| {
        let is_frame = part.rsplit(' ').next().is_some_and(|tag| tag.starts_with("iframe"));
        format!(".locator({}){}", json!(part), if is_frame { ".contentFrame()" } else { "" })
    };
    let way: String = parts.iter().map(enter).collect();
    Some(format!("page{way}.locator({last}).filter({{ visible: true }})"))
}
