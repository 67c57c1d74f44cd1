//! Picks on pages that give no hint, so that the search and the creation stacks do all the work.

use porthole_protocol::{BrowserCommand, BrowserUpdate, PickCommand, PickUpdate};
use serde_json::json;

use super::rig::{Rig, next_where};
use super::site::Site;

/// The project's files, a page that they could have made, and what each pick has to say.
struct Case {
    files: &'static [(&'static str, &'static str)],
    page: &'static str,
    picks: &'static [(&'static str, &'static str)],
}

const CASES: &[Case] = &[
    Case {
        files: &[
            (
                "templates/cart.html",
                "{% extends 'base.html' %}\r\n{% block body %}<table id=cart>\r\n\
                 {% for line in lines %}<tr class='line {% if line.low %}low{% endif %}'>\r\n\
                 <td>{{ line.a }}</td>\r\n<td>{{ line.b }}</td>\r\n</tr>{% endfor %}</table>\r\n\
                 <form class=order>\r\n{{ form.coupon.label }}\r\n{{ form.coupon(size=8) }}\r\n\
                 {{ form.submit() }}</form>\r\n{# <h2>Basket</h2> #}\r\n<h2>{{ _('Basket') }}</h2>",
            ),
            ("forms.py", "class Order(Form):\n    submit = SubmitField('Order now')\n"),
        ],
        page: "<table id=cart><tr class='line low'><td>1<td>2<tr class=line><td>3<td id=x>4</table>\
               <form class=order><label for=coupon>Coupon</label><input id=coupon name=coupon>\
               <input id=submit name=submit type=submit value='Order now'></form><h2>Basket</h2>",
        picks: &[
            (".low td:last-child", "Source: templates/cart.html:5\n"),
            ("label", "Source: templates/cart.html:8\n"),
            ("#coupon", "Source: templates/cart.html:9\n"),
            ("#submit", "Source: templates/cart.html:10\nText: forms.py:2\n"),
            ("h2", "Source: templates/cart.html:12\n"),
        ],
    },
    Case {
        files: &[
            (
                "views/_nav.html.erb",
                "<nav class=\"top\">\n<%= link_to \"Teas\", teas_path %>\n<% if user %>\n\
                 <%= link_to t('.leave'), logout_path, class: \"quiet\" %>\n<% end %></nav>",
            ),
            ("locales/de.yml", "de:\n  nav:\n    stay: Bleiben\n    leave: Abmelden\n"),
            ("locales/en.yml", "en:\n  text_minimum: At least %{count} letters\n"),
            (
                "views/hint.html.erb",
                "<em class=hint><%= t(:text_minimum, count: 8) %></em>\n\
                 <em class=hint><%= t(:text_letters_at_most) %></em>",
            ),
            ("views/foot.pug", "footer.foot\n  if open\n    p.hours Open until #{hour}\n"),
            (
                "views/components/danger-button.blade.php",
                "@props(['size'])\n<button {{ $attributes->merge(['class' => 'red big']) }}>\n\
                 {{ $slot }}</button>",
            ),
            (
                "views/account.blade.php",
                "<x-danger-button>Empty</x-danger-button>\n@if ($user->id > 1)\n\
                 <x-danger-button>{{ __('Delete account') }}</x-danger-button>\n@endif",
            ),
        ],
        page: "<nav class=top><a href=/teas>Teas</a><a class=quiet href=/logout>Abmelden</a></nav>\
               <button class='red big'>Delete account</button>\
               <em class=hint>At least 8 letters</em>\
               <footer class=foot><p class=hours>Open until 6</p></footer>",
        picks: &[
            ("a", "Source: views/_nav.html.erb:2\n"),
            (".quiet", "Source: views/_nav.html.erb:4\nText: locales/de.yml:4\n"),
            (".hint", "Source: views/hint.html.erb:1\nText: locales/en.yml:2\n"),
            (".hours", "Source: views/foot.pug:3\n"),
            (
                "button",
                "Source: views/account.blade.php:3\nShared wrapper: danger-button at \
                 views/components/danger-button.blade.php:2, used in 2 places\n",
            ),
        ],
    },
    Case {
        files: &[
            (
                "src/Chip.tsx",
                "const id = <T,>(it: T) => it;\nexport function Chip({ tone, ...props }) {\n\
                 return <span className={cn('chip round', tone)} {...props} />;\n}",
            ),
            (
                "src/Shelf.tsx",
                "export const Shelf = () => <div className=\"shelf\">\n<Chip>It's new</Chip>\n\
                 {count < 3 && <Chip onClick={() => go(1 > 0)}>Nearly gone</Chip>}\n</div>;",
            ),
            ("src/Shelf.test.tsx", "render(<Chip>Nearly gone</Chip>);"),
            (
                "src/pot.ts",
                "@customElement('tea-pot')\nclass Pot { render() { return html`\n\
                 <b class=\"heat\" @click=${() => this.boil()}>${this.degrees}</b>`; } }",
            ),
            (
                "posts/brew.md",
                "---\ntitle: Brew\n---\n\nWarm the *pot*.\n\nPour, and don't stir.\n",
            ),
            ("a.vue", "<template>\n<p class=\"twin\">Same</p></template>"),
            ("b.svelte", "<p class=\"twin\">Same</p>"),
        ],
        page: "<div class=shelf><span class='chip round'>It's new</span>\
               <span class='chip round'>Nearly gone</span></div>\
               <tea-pot><template shadowrootmode=open><b class=heat>80</b></template></tea-pot>\
               <article><p>Warm the <em>pot</em>.<p>Pour, and don’t stir.</article>\
               <aside><p class=twin>Same</p></aside><h5 class=stray>From elsewhere</h5>",
        picks: &[
            (
                ".chip + .chip",
                "Source: src/Shelf.tsx:3\nShared wrapper: Chip at src/Chip.tsx:3, used in 2 places\n",
            ),
            ("tea-pot >>> b", "Source: src/pot.ts:3\n"),
            ("article p + p", "Source: posts/brew.md:7\n"),
            (".twin", "Source: not certain. Candidates, best first: a.vue:2, b.svelte:1\n"),
            (".stray", "Source: unknown\n"),
        ],
    },
    Case {
        files: &[
            (
                "src/Parts.jsx",
                "export const Fade = ({ text }) => <em className=\"fade slow\">{text}</em>;\n\
                 export const Field = ({ hint }) =>\n\
                 <input className=\"field wide\" aria-label=\"Tea\" placeholder={hint} />;",
            ),
            (
                "src/Home.jsx",
                "export const Home = () => <main id=\"home\">\n\
                 <Fade text={`Welcome back, ${name}`} />\n<Field hint=\"Which tea?\" />\n</main>;",
            ),
            (
                "views/frame.php",
                "<nav id=\"top\">\n<?= $this->render('menu', ['caption' => $x]) ?></nav>",
            ),
            ("views/menu.php", "<h6>\n<?= $this->render('menu/caption', ['x' => $x]) ?></h6>"),
            ("views/menu/caption.php", "<u id=\"caption\" class=\"loud\"><?= $content ?></u>"),
        ],
        page: "<main id=home><em class='fade slow'>Welcome back, Ann</em>\
               <input class='field wide' aria-label=Tea placeholder='Which tea?'></main>\
               <nav id=top><h6><u id=caption class=loud>Teas</u></h6></nav>",
        picks: &[
            (".fade", "Source: src/Home.jsx:2\n"),
            (".field", "Source: src/Home.jsx:3\n"),
            ("#caption", "Source: views/menu/caption.php:1\n"),
        ],
    },
];

/// Only the stack can tell the two items apart.
const SCRIPT: &str = r#"const first = document.createElement("li");
const second = document.createElement("li");
document.body.append(first, second);
document.body.insertAdjacentHTML("beforeend", '<div class="note ' + "warm" + '">' +
  '<i class="leaf">' + 3 + ' leaves</i></div>');
first.append(1); second.append(2);
"#;

fn write(rig: &Rig, path: &str, text: &str) {
    let path = rig.folder.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

async fn pick(rig: &Rig, selector: &str) -> String {
    rig.tell(json!({ "action": "pick", "selector": selector })).await
}

#[tokio::test]
async fn an_element_leads_to_its_line_in_any_template() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let mut misses = Vec::new();
    for (number, Case { files, page, picks }) in CASES.iter().enumerate() {
        for (path, text) in *files {
            write(&rig, path, text);
        }
        rig.open(&site.page(&format!("/{number}"), page)).await;
        for (selector, expected) in *picks {
            let told = pick(&rig, selector).await;
            if !told.contains(expected) {
                misses.push(format!("{selector} lacks {expected}{told}"));
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));

    write(&rig, "public/list.js", SCRIPT);
    site.script("/list.js", SCRIPT);
    rig.open(&site.page("/made", "<body><script src=list.js></script>")).await;
    for (selector, line) in [("li", 1), ("li + li", 2), (".leaf", 5)] {
        let told = pick(&rig, selector).await;
        assert!(told.contains(&format!("Source: public/list.js:{line}\n")), "{told}");
    }

    write(&rig, "public/list.js", &format!("// An edit moves the lines.\n{SCRIPT}"));
    assert!(pick(&rig, "li + li").await.contains("Source: public/list.js:3\n"));

    // The file is in the index by now, and a rule has to hide it all the same.
    rig.agent.denied.lock().push(rig.folder.join("public/list.js").display().to_string());
    assert!(!pick(&rig, ".leaf").await.contains("list.js"));
}

#[tokio::test]
async fn a_text_is_picked_through_what_is_transparent_and_through_nothing_else() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let page = "<style>body > * { position: fixed; left: 0; width: 300px; font-size: 30px }</style>
        <b style='top: 0'>Two left</b><div style='top: 0; height: 40px'></div>
        <i style='top: 50px'>Sold out</i><nav style='top: 50px; height: 40px; background: red'></nav>";
    rig.user_opens(&site.page("/", page)).await;
    let mut updates = rig.browser.updates();
    next_where(&mut updates, Some).await;
    for (x, y, wanted) in [(20.0, 20.0, "b"), (280.0, 20.0, "div"), (20.0, 70.0, "nav")] {
        rig.user(BrowserCommand::Pick { command: PickCommand::Hover { x, y } }).await;
        let highlighted = |update| match update {
            BrowserUpdate::Pick { update: PickUpdate::Highlighted { target } } => target,
            _ => None,
        };
        assert_eq!(next_where(&mut updates, highlighted).await.element, wanted);
    }
    rig.browser.close().await;
}
