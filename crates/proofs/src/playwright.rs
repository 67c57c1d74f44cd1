//! A proof as a plain Playwright test.

use porthole_protocol::{Proof, ProofAction, ProofStep, ProofTarget, ProofViewport, UNIQUE};
use serde_json::json;

use crate::sign_ins::sign_in_variable;

const WATCH_CONSOLE: &str = r#"const errors = [];
page.context().on("weberror", (error) => errors.push(error.error().message));
page.context().on("console", (message) => {
  const isRequest = message.text().startsWith("Failed to load resource");
  if (message.type() === "error" && !isRequest) errors.push(message.text());
});"#;

const ANSWER_DIALOGS: &str = r#"const answers = [];
page.context().on("dialog", (dialog) => {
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

const SPOT_AT: &str = r#"const spotAt = async (locator, [across, down]) => {
  const { width, height } = await locator.boundingBox();
  return { x: Math.min(width * across, width - 1), y: Math.min(height * down, height - 1) };
};"#;

/// Playwright's own `dragTo` jumps, and drag libraries follow the way.
const DRAG: &str = r#"const drag = async (source, from, destination, to) => {
  await destination.scrollIntoViewIfNeeded();
  await source.hover({ position: await spotAt(source, from) });
  const [box, spot] = [await destination.boundingBox(), await spotAt(destination, to)];
  await page.mouse.down();
  await page.mouse.move(box.x + spot.x, box.y + spot.y, { steps: 10 });
  await page.mouse.up();
};"#;

const SCROLL: &str = r#"const scroll = async (pane, offset) => {
  const move = (element, [left, top]) => {
    const scroller = element.localName === "html" ? document.scrollingElement : element;
    scroller.scrollTo({ left, top, behavior: "instant" });
    return [scroller.scrollLeft, scroller.scrollTop].map(Math.round).join();
  };
  for (let last, now; (now = await pane.evaluate(move, offset)) !== last; last = now) {
    if (now === offset.join()) return;
    await page.waitForTimeout(1000);
  }
};"#;

const FOLLOW_TABS: &str = r#"const tabs = [page];
page.context().on("page", (tab) => tabs.push(tab));
const tabAt = async (number) => {
  await expect.poll(() => tabs.length).toBeGreaterThanOrEqual(number);
  return tabs[number - 1];
};"#;

const WATCH_CHOOSERS: &str = r#"const choosers = [];
page.on("filechooser", (chooser) => choosers.push(chooser));
page.context().on("page", (tab) => tab.on("filechooser", (chooser) => choosers.push(chooser)));"#;

const URL_FITS: &str = r#"const fits = (url, pattern) => {
  const { origin, pathname, search, hash } = new URL(url);
  const rest = /[?#]/.test(pattern) ? search + hash : "";
  const escaped = pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*");
  return new RegExp(`^${escaped}$`).test((pattern[0] === "/" ? "" : origin) + pathname + rest);
};"#;

const WATCH_REQUESTS: &str = r#"const requests = [];
page.context().on("request", (request) => requests.push(request));
const sent = (pattern) => {
  const [address, method] = pattern.trim().split(/\s+/).reverse();
  const hasMethod = (request) => !method || request.method() === method.toUpperCase();
  return requests.filter((request) => hasMethod(request) && fits(request.url(), address));
};
const statusOf = async (pattern) => (await sent(pattern).at(-1)?.response())?.status() ?? NaN;"#;

const FRESH: &str = r#"const unique = `u${Date.now().toString(36)}`;
const fresh = (text) => text.replaceAll("{unique}", unique);"#;

/// Each helper, and the code by which a test shows that it needs it.
const HELPERS: [(&str, &[&str]); 10] = [
    (WATCH_CONSOLE, &["expect(errors)"]),
    (OWN_SPOT, &["await ownSpot("]),
    (SPOT_AT, &["await spotAt(", "await drag("]),
    (DRAG, &["await drag("]),
    (SCROLL, &["await scroll("]),
    (FOLLOW_TABS, &["await tabAt("]),
    (WATCH_CHOOSERS, &["choosers.pop()"]),
    (URL_FITS, &["fits(url, ", "sent(", "statusOf("]),
    (WATCH_REQUESTS, &["sent(", "statusOf("]),
    (FRESH, &["fresh("]),
];

pub fn playwright_test(name: &str, proof: &Proof) -> String {
    let mut steps = Vec::new();
    steps.extend(proof.reset.iter().map(|command| format!("execSync({});", json!(command))));
    let all = [&[ProofStep::open(&proof.url)], proof.steps.as_slice()].concat();
    // A dialog holds up the step that opens it, so its answer has to be there first.
    for group in all.chunk_by(|_, next| next.is_dialog()) {
        let (step, dialogs) = (&group[0], &group[1..]);
        steps.extend(dialogs.iter().flat_map(statements));
        // Chromium refuses these while the page that the last step led to is taking the tab over.
        if matches!(step.action, ProofAction::Reload | ProofAction::Back | ProofAction::Forward) {
            steps.push("await page.waitForLoadState();".to_owned());
        }
        steps.extend(statements(step));
        if !dialogs.is_empty() {
            steps.push("await expect.poll(() => answers).toEqual([]);".to_owned());
        }
    }
    let is_used = |uses: &[&str]| steps.iter().any(|line| uses.iter().any(|it| line.contains(it)));
    let helpers = HELPERS.iter().filter(|(_, uses)| is_used(uses)).map(|(helper, _)| *helper);
    let helpers = [ANSWER_DIALOGS].into_iter().chain(helpers).flat_map(str::lines);
    let lines: Vec<&str> = helpers.chain(steps.iter().map(String::as_str)).collect();
    format!(
        "{}\n\ntest({}, async ({{ page }}) => {{\n  {}\n}});\n",
        heading(proof).join("\n"),
        json!(name),
        lines.join("\n  ")
    )
}

fn heading(proof: &Proof) -> Vec<String> {
    let mut lines = Vec::new();
    if proof.reset.is_some() {
        lines.push(r#"import { execSync } from "node:child_process";"#.to_owned());
    }
    lines.push(r#"import { expect, test } from "@playwright/test";"#.to_owned());
    if let Some(viewport) = proof.viewport {
        let phone =
            if viewport.mobile == Some(true) { ", isMobile: true, hasTouch: true" } else { "" };
        lines.push(format!("\ntest.use({{ viewport: {}{phone} }});", size(viewport)));
    }
    if let Some(scheme) = proof.color_scheme {
        lines.push(format!("\ntest.use({{ colorScheme: {} }});", json!(scheme)));
    }
    if let Some(name) = &proof.sign_in {
        let variable = sign_in_variable(name);
        lines.push("\n// `porthole proof sign-in` prints this variable's value.".to_owned());
        lines.push(format!("const {{ cookies, origins }} = JSON.parse(process.env.{variable});"));
        lines.push("test.use({ storageState: { cookies, origins } });".to_owned());
    }
    lines
}

fn size(ProofViewport { width, height, .. }: ProofViewport) -> String {
    format!("{{ width: {width}, height: {height} }}")
}

/// A text as an expression.
fn quoted(text: &str) -> String {
    if text.contains(UNIQUE) { format!("fresh({})", json!(text)) } else { json!(text).to_string() }
}

fn value_of(step: &ProofStep) -> String {
    match step.variable() {
        Some(variable) => format!("process.env[{}]", json!(variable)),
        None => quoted(step.value.as_deref().unwrap_or_default()),
    }
}

fn statements(step: &ProofStep) -> Vec<String> {
    let named = step.target().map(|target| locator(&target, step.action));
    let target = named.as_deref().unwrap_or(r#"page.locator("html")"#);
    let (value, key, files) = (value_of(step), json!(step.key), json!(step.files));
    let call = match step.action {
        ProofAction::Expect => return assertions(step, named.as_deref()),
        ProofAction::Dialog => {
            let text = step.value.as_ref().map(|_| format!(", value: {value}")).unwrap_or_default();
            return vec![format!("answers.push({{ accept: {}{text} }});", !step.dismisses())];
        }
        ProofAction::Tab => {
            return vec![format!("page = await tabAt({});", step.tab.unwrap_or_default())];
        }
        ProofAction::Upload if named.is_none() => {
            let opened = "await expect.poll(() => choosers.length).toBeGreaterThan(0);".to_owned();
            return vec![opened, format!("await choosers.pop().setFiles({files});")];
        }
        ProofAction::Drag => return drag(step, target),
        ProofAction::Open => {
            format!("page.goto({})", quoted(step.url.as_deref().unwrap_or_default()))
        }
        ProofAction::Reload => "page.reload()".to_owned(),
        ProofAction::Back => "page.goBack()".to_owned(),
        ProofAction::Forward => "page.goForward()".to_owned(),
        ProofAction::Resize => {
            format!("page.setViewportSize({})", step.viewport.map(size).unwrap_or_default())
        }
        ProofAction::Click => format!("{target}.click({})", mouse_options(step, target)),
        ProofAction::Hover => format!("{target}.hover({})", mouse_options(step, target)),
        ProofAction::Scroll => format!("scroll({target}, {})", json!(step.offset)),
        ProofAction::Fill => format!("{target}.fill({value})"),
        ProofAction::Select => format!("{target}.selectOption({value})"),
        ProofAction::Type if named.is_none() => format!("page.keyboard.type({value})"),
        ProofAction::Type => format!("{target}.pressSequentially({value})"),
        ProofAction::Press if named.is_none() => format!("page.keyboard.press({key})"),
        ProofAction::Press => format!("{target}.press({key})"),
        ProofAction::Upload => format!("{target}.setInputFiles({files})"),
    };
    vec![format!("await {call};")]
}

fn held_keys(step: &ProofStep) -> Vec<&str> {
    step.key.iter().flat_map(|held| held.split('+')).collect()
}

fn mouse_options(step: &ProofStep, target: &str) -> String {
    let is_control =
        matches!(step.locator.role.as_deref(), Some("button" | "link" | "checkbox" | "radio"));
    let mut options = Vec::new();
    match step.locator.position {
        Some(position) => {
            options.push(format!("position: await spotAt({target}, {})", json!(position)))
        }
        None if step.action == ProofAction::Click && !is_control => {
            options.push(format!("position: await ownSpot({target})"));
        }
        None => {}
    }
    options.extend(step.button.map(|button| format!("button: {}", json!(button))));
    options.extend(step.count.map(|count| format!("clickCount: {count}")));
    options.extend(step.key.iter().map(|_| format!("modifiers: {}", json!(held_keys(step)))));
    if options.is_empty() { String::new() } else { format!("{{ {} }}", options.join(", ")) }
}

fn drag(step: &ProofStep, source: &str) -> Vec<String> {
    let to = step.to.as_deref().cloned().unwrap_or_default();
    let [start, end] =
        [step.locator.position, to.position].map(|it| json!(it.unwrap_or([0.5, 0.5])));
    let dragging = format!("await drag({source}, {start}, {}, {end});", locator(&to, step.action));
    let keys = |way: &'static str| {
        held_keys(step)
            .into_iter()
            .map(move |key| format!("await page.keyboard.{way}({});", json!(key)))
    };
    keys("down").chain([dragging]).chain(keys("up")).collect()
}

fn assertions(step: &ProofStep, target: Option<&str>) -> Vec<String> {
    match (target, &step.request, &step.url) {
        (Some(target), ..) if step.never.is_some() => {
            vec![format!(
                "await expect({target}.first().waitFor({{ timeout: 5000 }})).rejects.toThrow();"
            )]
        }
        (Some(target), ..) => {
            matchers(step).iter().map(|it| format!("await expect({target}).{it};")).collect()
        }
        (_, Some(request), _) => request_assertions(step, &quoted(request)),
        (_, _, Some(url)) => {
            vec![format!("await expect(page).toHaveURL((url) => fits(url, {}));", quoted(url))]
        }
        _ => vec!["expect(errors).toEqual([]);".to_owned()],
    }
}

fn request_assertions(step: &ProofStep, request: &str) -> Vec<String> {
    let count = if step.expects_absence() { Some(0) } else { step.count };
    let counted =
        count.map(|it| format!("await expect.poll(() => sent({request}).length).toBe({it});"));
    let matcher = step.status.map_or("toBeLessThan(400)".to_owned(), |it| format!("toBe({it})"));
    let answered = format!("await expect.poll(() => statusOf({request})).{matcher};");
    counted.into_iter().chain((count != Some(0)).then_some(answered)).collect()
}

fn matchers(step: &ProofStep) -> Vec<String> {
    let mut all = Vec::new();
    all.extend(step.visible.map(|_| "toBeVisible()".to_owned()));
    all.extend(step.absent.map(|_| "toHaveCount(0)".to_owned()));
    all.extend(step.count.map(|count| format!("toHaveCount({count})")));
    all.extend(step.text.iter().map(|text| format!("toHaveText({})", quoted(text))));
    all.extend(step.contains.iter().map(|text| format!("toContainText({})", quoted(text))));
    all.extend(step.value.iter().map(|_| format!("toHaveValue({})", value_of(step))));
    all.extend(step.checked.map(|checked| format!("toBeChecked({{ checked: {checked} }})")));
    let styles = step.style.iter().flatten();
    all.extend(styles.map(|(name, value)| format!("toHaveCSS({}, {})", json!(name), json!(value))));
    all
}

fn locator(target: &ProofTarget, action: ProofAction) -> String {
    let mut parts: Vec<&str> = target.selector.iter().flat_map(|it| it.split(" >>> ")).collect();
    let last = parts.pop();
    // Playwright looks into shadow roots by itself, and into a frame only when it is told to.
    let enter = |part: &&str| {
        let is_frame = part.rsplit(' ').next().is_some_and(|tag| tag.starts_with("iframe"));
        format!(".locator({}){}", json!(part), if is_frame { ".contentFrame()" } else { "" })
    };
    let way: String = parts.iter().map(enter).collect();
    let role = json!(target.role);
    let own = match (last, &target.name) {
        (Some(last), _) if action == ProofAction::Upload => format!(".locator({})", json!(last)),
        (Some(last), _) => format!(".locator({}).filter({{ visible: true }})", json!(last)),
        (None, Some(name)) => {
            format!(".getByRole({role}, {{ name: {}, exact: true }})", quoted(name))
        }
        (None, None) => format!(".getByRole({role})"),
    };
    let text =
        target.has_text.as_deref().map(|it| format!(".filter({{ hasText: {} }})", quoted(it)));
    let text = text.unwrap_or_default();
    match &target.within {
        Some(container) => format!("page{way}.locator({}){text}{own}", json!(container)),
        None => format!("page{way}{own}{text}"),
    }
}
