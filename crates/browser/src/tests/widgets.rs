//! The widgets that real apps are made of, each written here in its smallest form.

use serde_json::{Value, json};

use super::rig::{Rig, ref_of};
use super::site::Site;
use super::{assert_has, assert_lacks};

fn with(action: &str, selector: &str, mut more: Value) -> Value {
    more["action"] = action.into();
    more["selector"] = selector.into();
    more
}

const MOUSE: &str = "<style>body { margin: 0 } canvas { display: block; border: 5px solid }</style>
<canvas id=pad width=200 height=2000 onpointerdown='way = [spot(event)]'
  onpointerup='hit([...way, spot(event)].join(` `))'></canvas>
<button id=row oncontextmenu='hit(`menu`); return false' ondblclick='hit(`twice`)'
  onclick='event.shiftKey && hit(`shift`)'>Row</button>
<p id=words>alpha <b>beta</b> gamma</p>
<p><button id=jumpy onmousedown='style.marginLeft = `200px`' onclick='hit(`jumpy`)'>Save</button></p>
<button id=shy onmouseenter='wall.hidden = false' onclick='hit(`shy`)'>Shy</button>
<div id=wall hidden style='position: fixed; inset: 0'>Offer</div>
<script>const spot = event => `${event.offsetX},${event.offsetY}`</script>";

#[tokio::test]
async fn the_mouse_has_buttons_points_and_paths() {
    let (rig, site) = (Rig::new(), Site::start().await);
    rig.open(&site.page("/", MOUSE)).await;
    let gestures = [
        (json!({ "action": "click", "x": 25, "y": 35 }), "at 25,35", "20,30 20,30"),
        (with("click", "#pad", json!({ "x": 40, "y": 1900 })), "at 40,1900", "40,1900 40,1900"),
        (
            with("drag", "#pad", json!({ "x": 9, "y": 1900, "to": "50,1950 90,1910" })),
            "Dragged",
            "9,1900 90,1910",
        ),
        (with("click", "#row", json!({ "button": "right" })), "Right-clicked", "menu"),
        (with("click", "#row", json!({ "count": 2 })), "Double-clicked", "twice"),
        (with("click", "#row", json!({ "modifiers": ["Shift"] })), "Clicked", "shift"),
    ];
    for (call, told, hit) in gestures {
        assert_has(&rig.tell(call).await, &[told]);
        site.expect_hits(&[hit]).await;
    }
    let word = rig.tell(with("click", "b", json!({ "count": 2 }))).await;
    assert_has(&word, &["Selected text: \"beta\""]);
    rig.set("select", "#words", "pha be").await;
    assert_eq!(rig.evaluate("`${getSelection()}`").await, "pha be");

    let outside = json!({ "action": "click", "x": 9000, "y": 1 });
    assert_has(&rig.failure(outside).await, &["outside the viewport"]);
    let nowhere = json!({ "action": "click", "x": 700, "y": 5 });
    assert_has(&rig.tell(nowhere).await, &["empty background"]);
    assert_has(&rig.set("scroll", "body", "left").await, &["Nothing scrolled"]);
    assert_has(&rig.click("#jumpy").await, &["moved away"]);
    assert_has(&rig.failure(with("click", "#shy", json!({}))).await, &["missed", "Offer"]);
    site.expect_hits(&[]).await;

    let other = Site::elsewhere().await;
    let framed = other.page("/", "<body style='height: 300px' onclick='hit(`in`)'>");
    let page = format!("<iframe src={framed}></iframe>");
    rig.open(&site.page("/framing", &page)).await;
    rig.agent.refused.lock().push(other.origin.clone());
    assert_has(&rig.failure(json!({ "action": "click", "x": 60, "y": 60 })).await, &["refused"]);
    other.expect_hits(&[]).await;
    rig.browser.close().await;
}

const FIELDS: &str = r#"<input id=who><input id=gift type=checkbox><select id=size><option>S<option>M</select>
<p id=code><input maxlength=1 value=9><input maxlength=1 value=9><input maxlength=1></p>
<input id=mask onkeypress="value += (value.length == 2 ? '/' : '') + event.key; return false"
  onbeforeinput="return !event.data">
<input id=upper oninput="value = value.toUpperCase()"><input id=short maxlength=8>
<input id=number type=number><input id=secret type=password maxlength=8>
<input id=locked type=checkbox onclick="return false">
<select id=stuck onchange="value = 'A'"><option>A<option>B</select>
<select id=deaf onkeydown="return false"><option>A<option>B<option>C</select>
<input id=keys onkeydown="event.key.length == 1 && hit(event.key)">
<div id=level role=slider tabindex=0 aria-valuenow=3 style="height: 9px"></div>
<button id=tea role=combobox onclick="teas.hidden = false">Choose</button>
<div id=teas hidden><p role=option>Assam<p role=option>Oolong</div>
<div style="width: 99px"><input id=town role=combobox style="width: 1px; padding: 0; border: 0; pointer-events: none"
  oninput="towns.innerHTML = value == 'Oslo' ? '<p role=option>Oslo' : ''"></div>
<div id=towns></div>
<div class=monaco-editor style="height: 40px"><div id=lines aria-hidden=true><div class=view-line>old</div></div>
<textarea class=inputarea aria-label=Script style="width: 0; height: 0; padding: 0; border: 0"
  onkeydown="had = event.key == 'a'"
  onpaste="lines.firstChild.innerText = had && event.clipboardData.getData('text'); return false"></textarea></div>
<script>level.onkeydown = event => level.ariaValueNow -= event.key == 'ArrowUp' ? -1 : 1;
teas.onclick = towns.onclick = event => { hit(event.target.innerText); teas.hidden = true; towns.innerHTML = '' };
code.oninput = event => event.target.value && event.target.nextSibling?.focus()</script>"#;

#[tokio::test]
async fn a_field_of_any_kind_takes_its_value_or_the_result_says_otherwise() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let opened = rig.open(&site.page("/", FIELDS)).await;
    assert_has(&opened, &["[multiline]: \"old\"", "[0 to 100]"]);

    let fields =
        [("#who", "Ada"), ("#gift", "true"), ("#size", "M"), ("#tea", "oolong"), ("#town", "Oslo")]
            .map(|(selector, value)| json!({ "selector": selector, "value": value }));
    let seeing = Rig { vision: true, ..rig.clone() };
    let filled = seeing.call(json!({ "action": "fill", "fields": fields })).await.unwrap();
    assert_eq!((filled.failed, filled.images.len()), (false, 0), "{}", filled.text);
    assert_eq!(rig.evaluate("[who.value, gift.checked, size.value]").await, r#"["Ada",true,"M"]"#);
    site.expect_hits(&["Oolong", "Oslo"]).await;
    rig.set("select", "#town", "Oslo").await;
    rig.set("type", "#keys", "a B").await;
    rig.tell(json!({ "action": "type", "value": "c" })).await;
    site.expect_hits(&["Oslo", "a", " ", "B", "c"]).await;

    let taken = [
        ("#code input", "481", vec![": \"4\"", ": \"8\"", ": \"1\""]),
        ("#mask", "1230", vec!["changed the text to \"12/30\""]),
        ("#upper", "abc", vec!["changed the text to \"ABC\""]),
        ("#deaf", "C", vec![": \"C\""]),
        ("#level", "6", vec![": \"6\""]),
        (".monaco-editor", "f(x) {", vec![": \"f(x) {\""]),
    ];
    for (selector, value, told) in taken {
        assert_has(&rig.set("fill", selector, value).await, &told);
    }
    let refused = [
        ("#short", "far too long", "It holds \"far too \""),
        ("#secret", "far too long", "It holds another password"),
        ("#number", "many", "is empty"),
        ("#locked", "true", "still unchecked"),
        ("#stuck", "B", "It holds \"A\""),
        ("#tea", "Mate", "It showed Assam | Oolong"),
    ];
    for (selector, value, told) in refused {
        let said = rig.failure(with("fill", selector, json!({ "value": value }))).await;
        assert_has(&said, &[told]);
        assert_lacks(&said, "Filled");
    }
    let fields = [("#who", "Bo"), ("#size", "XL"), ("#upper", "late")]
        .map(|(selector, value)| json!({ "selector": selector, "value": value }));
    let stopped = rig.failure(json!({ "action": "fill", "fields": fields })).await;
    assert_has(&stopped, &["Stopped at #size", ": \"Bo\""]);
    assert_lacks(&stopped, "LATE");
    let unfocused = rig.tell(with("press", "#code", json!({ "key": "7" }))).await;
    assert_has(&unfocused, &["takes no focus"]);
    rig.browser.close().await;
}

const READING: &str = r#"<main id=page>
<button id=terms role=checkbox></button><label for=terms>Accept <span aria-hidden=true>*</span></label>
<button><span aria-hidden=true>★</span> Save</button>
<p aria-hidden=true>Ornament</p><p inert><button>Asleep</button></p>
<p><span id=plain>Archive</span> <i class="icon-trash" aria-hidden=true style="padding: 9px"></i></p>
<div class=swatch style="width: 20px; height: 20px; background: teal; cursor: pointer"></div>
<input aria-label=Tea list=kinds><datalist id=kinds><option>Assam<option>Mate</datalist>
<svg width=100 height=80><circle cx=30 cy=40 r=10 fill=red /><rect width=9 height=9 /></svg>
<button onclick="hit('behind')">Done</button></main>
<span tabindex=0></span><select hidden style="display: block; opacity: 0"></select>
<div id=stated role=dialog aria-modal=true hidden>
  <div style="position: fixed; inset: 0"><button onclick="hit('stated')">Done</button></div></div>
<div id=bare hidden style="position: fixed; inset: 0"><button onclick="hit('bare')">Done</button></div>
<dialog id=native><button onclick="hit('native')">Done</button></dialog>
<div role=dialog aria-modal=true style="position: fixed; left: 100%">Drawer</div>
<script>for (const it of document.querySelectorAll('#plain, i, circle')) it.addEventListener('click', () => hit(it.localName))</script>"#;

const READING_AS_TEXT: &str = r#"checkbox "Accept" [ref=e1]
button "Save" [ref=e2]
clickable "Archive" [ref=e3]
clickable [ref=e4] (icon-trash)
clickable [ref=e5] (swatch, #008080, 20×20)
textbox "Tea" [ref=e6]: nothing (suggestions: Assam | Mate)
svg [ref=e7] (100×80)
  clickable circle [ref=e8] (#ff0000, 20×20 around 30,40)
button "Done" [ref=e9]
dialog [ref=e10]
  Drawer"#;

#[tokio::test]
async fn a_snapshot_has_what_a_user_can_reach() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let opened = rig.open(&site.page("/", READING)).await;
    assert_has(&opened, &[READING_AS_TEXT]);
    let drawing = rig.tell(json!({ "action": "snapshot", "ref": ref_of(&opened, "svg") })).await;
    assert_has(&drawing, &["rect [ref=", "(#000000, 9×9 around 5,5)"]);

    for (name, opening) in [
        ("stated", "stated.hidden = false"),
        ("bare", "stated.hidden = true; bare.hidden = false"),
        ("native", "bare.hidden = true; native.showModal()"),
    ] {
        rig.evaluate(opening).await;
        let shown = rig.just("snapshot").await;
        assert_eq!(shown.contains("Archive"), name == "bare", "{shown}");
        rig.click("text=Done").await;
        site.expect_hits(&[name]).await;
    }

    let rows = "<body><script>for (let row = 0; row < 600; row++) \
        document.body.appendChild(new Image(9, 9)).onclick = () => {}</script><button>Last</button>";
    rig.open(&site.page("/rows", rows)).await;
    assert_has(&rig.click("button").await, &["as before"]);
    rig.browser.close().await;
}
