use proptest::prelude::*;
use serde_json::json;

use crate::{
    Mask, MaskStream, mask_labels, parse_env, redact_credentials, redact_env, variable_secrets,
};

const KEY: &str = "q7Zp2mXv9Lk4Rt8wB3nY";

fn mask_of(file: &str) -> Mask {
    Mask::default().with(&redact_env(file).secrets).unwrap_or_default()
}

#[test]
fn reads_files_as_people_write_them() {
    let file = "# A note\nexport HOST = db # ours\nURL=\"pg://${HOST}:${PORT:-5432}/$HOST\"\n\
                RAW='a\\n$HOST'\nTEXT=\"one\ntwo\\t\\\"3\\\"\"\nOPEN=\"x\nEMPTY= # none\n\
                PRICE=$5#1\nnot a variable\nLAST=\"y\"";
    let expected = [
        ("HOST", "db"),
        ("URL", "pg://db:5432/db"),
        ("RAW", "a\\n$HOST"),
        ("TEXT", "one\ntwo\t\"3\""),
        ("OPEN", "\"x"),
        ("EMPTY", ""),
        ("PRICE", "$5#1"),
        ("LAST", "y"),
    ];
    for file in [file.to_owned(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        let variables = parse_env(&file);
        let pairs: Vec<_> = variables.iter().map(|it| (&*it.name, &*it.value)).collect();
        assert_eq!(pairs, expected);
    }
}

#[test]
fn settings_stay_as_they_are() {
    let settings = [
        "ACCESS_TOKEN_EXPIRE_MINUTES=60",
        "MAX_TOKENS=4096",
        "PASSWORD_MIN_LENGTH=12",
        "AUTH_PROVIDER=github",
        "TOKEN_URL=https://login.example.com/oauth2/token",
        "PROFILE=http://localhost:3000/@me",
        "GOOGLE_APPLICATION_CREDENTIALS=./keys/service.json",
        "CACHE_KEY=shop",
        "SECRET_KEY=changethis",
        "OPENAI_API_KEY=your-key-here",
        "API_KEY=",
        "MODEL=sk-learn-pipeline",
        "DB_HOST=shop.c9akciq32rq1.us-east-1.rds.amazonaws.com",
        "API=https://c9akciq32rq1x7.example.com/v1",
        "DATABASE_URL=postgresql://postgres:${POSTGRES_PASSWORD}@localhost:5432/app",
        "DATABASE_URL=postgresql://postgres:postgres@localhost:5432/app",
        "VITE_MAPS_KEY=q7Zp2mXv9Lk4Rt8wB3nY",
        "STRIPE_PUBLISHABLE_KEY=pk_test_q7Zp2mXv9Lk4Rt8wB3nY",
        "GOOGLE_CLIENT_ID=123-q7zp2mxv9lk4rt8wb3ny.apps.googleusercontent.com",
    ];
    for line in settings {
        let redacted = redact_env(line);
        assert_eq!((redacted.text.as_str(), redacted.secrets.len()), (line, 0));
    }
}

#[test]
fn secrets_get_stand_ins_of_their_length_and_kind() {
    let lines = [
        ("TOKEN=private-words", "TOKEN=withheldxxxxx"),
        ("export PGPASSWORD='tea 4 two' # mine", "export PGPASSWORD='withheldx' #     "),
        ("dbPass=1234", "dbPass=0000"),
        ("SECRET_KEY_BASE=9f8a7b6c", "SECRET_KEY_BASE=00000000"),
        ("APP_KEY=base64:q7Zp2mXv9Lk=", "APP_KEY=base64:withheldxxx="),
        ("MAILER=q7Zp2mXv9Lk4", "MAILER=withheldxxxx"),
        ("VITE_AI=sk-q7Zp2mXv9Lk4", "VITE_AI=sk-withheldxxxx"),
        ("DB=pg://app:p@ss/w#rd@db:5432/a?x=b@c", "DB=pg://app:withheldx@db:5432/a?x=b@c"),
        ("CACHE=redis://:a/b@cache:6379", "CACHE=redis://:xxx@cache:6379"),
        ("HOOK=https://chat.io/T1/q7Zp2mXv9Lk4", "HOOK=https://chat.io/T1/withheldxxxx"),
        ("DSN=https://q7Zp2mXv9Lk4@errors.io/1", "DSN=https://withheldxxxx@errors.io/1"),
        ("SQL=Server=db;Password=heron;Port=1", "SQL=Server=db;Password=xxxxx;Port=1"),
        ("WORD=heron\nDB=pg://a:${WORD}@db", "WORD=xxxxx\nDB=pg://a:${WORD}@db"),
        ("DB_PASSWORD=${PW:-heron}", "DB_PASSWORD=${PW:-xxxxx}"),
        ("# OLD_TOKEN=heron\r\nA=1", "#                \r\nA=1"),
    ];
    for (line, expected) in lines {
        assert_eq!(redact_env(line).text, expected);
    }
}

#[test]
fn a_key_of_many_lines_is_withheld_and_masked_however_it_is_written() {
    let pem =
        format!("-----BEGIN PRIVATE KEY-----\n{KEY}\nMIIEvQ{KEY}==\n-----END PRIVATE KEY-----");
    let escaped = pem.replace('\n', "\\n");
    let account = json!({ "type": "service_account", "private_key": pem });
    for value in
        [format!("\"{pem}\""), format!("\"{escaped}\""), format!("'{account}'"), pem.clone()]
    {
        let file = format!("SIGNER={value}\nPORT=80\n");
        let redacted = redact_env(&file);
        assert!(!redacted.text.contains(KEY), "{}", redacted.text);
        assert_eq!(redacted.withheld, ["SIGNER"]);
        assert_eq!(parse_env(&redacted.text)[1].value, "80");
        for printed in [&pem, &escaped, &file] {
            let masked = mask_of(&file).apply(printed).into_owned();
            assert!(!masked.contains(KEY), "{masked}");
        }
        assert_eq!(mask_of(&file).apply(&pem).lines().count(), 4);
    }
}

#[test]
fn masks_a_secret_in_each_spelling() {
    let mask = mask_of(&format!("PASS='p@ss \"w/ö&rd'\n# was {KEY}\nDB=pg://a:t%40ble-9@db"));
    let printed = [
        ("p@ss \"w/ö&rd", "[secret:PASS]"),
        ("pg://a:p%40ss%20%22w%2F%C3%B6%26rd@db", "pg://a:[secret:PASS:encoded]@db"),
        ("?p=p%40ss+%22w%2F%C3%B6%26rd", "?p=[secret:PASS:encoded]"),
        (r#""p@ss \"w/\u00f6&rd""#, "\"[secret:PASS:encoded]\""),
        ("p@ss &quot;w/ö&amp;rd", "[secret:PASS:encoded]"),
        ("t@ble-9", "[secret:DB:encoded]"),
        ("Basic YTpxN1pwMm1YdjlMazRSdDh3QjNuWQ==", "Basic [secret:comment:encoded]=="),
        ("q7Zp2mXv9Lk4Rt… …Xv9Lk4Rt8wB3nY", "[secret:comment:part]… …[secret:comment:part]"),
    ];
    for (text, masked) in printed {
        assert_eq!(mask.apply(text), masked);
        assert_eq!(mask.apply(masked), masked);
    }
}

#[test]
fn a_common_word_is_masked_only_where_it_is_given_as_a_secret() {
    let mask = mask_of("DB_PASSWORD=kettle\nDB_NAME=tea_shop_dev\nROOT_PASSWORD=tea_shop_dev");
    let source = "import kettle from './kettle'; use tea_shop_dev; password = kettles";
    assert_eq!(mask.apply(source), source);
    for text in ["DB_PASSWORD=kettle", "{'password': 'kettle'}", "pg://app:kettle@db"] {
        assert_eq!(mask.apply(text), text.replace("kettle", "[secret:DB_PASSWORD]"));
    }
}

#[test]
fn an_old_value_stays_masked_and_labels_lead_back_to_their_text() {
    let mask =
        mask_of("TOKEN=first-words").with(&redact_env("TOKEN=second-words").secrets).unwrap();
    let source = "a = 'first-words' or 'second-words'";
    let masked = mask.apply(source);
    assert_eq!(masked, "a = '[secret:TOKEN]' or '[secret:TOKEN#2]'");
    assert_eq!(mask.originals(source).restore(&masked), source);
    assert_eq!(mask.originals("other").restore(&masked), masked);
    assert_eq!(mask_labels(&masked).filter(|label| mask.has_label(label)).count(), 2);
    assert!(!mask.has_label("[secret:OTHER]"));
}

#[test]
fn masks_the_texts_of_a_value_and_not_its_paths() {
    let value = json!({ "path": KEY, "lines": [{ "text": KEY }], "count": 1 });
    let masked = json!({ "path": KEY, "lines": [{ "text": "[secret:KEY]" }], "count": 1 });
    assert_eq!(mask_of(&format!("KEY={KEY}")).apply_to_all(value).unwrap(), masked);
}

#[test]
fn a_stream_is_masked_wherever_it_is_split() {
    let mask = mask_of(&format!("KEY={KEY}\nPASS=kettle"));
    let text = format!("é {KEY}{KEY} PASS=kettle, PASS=kettles\nq7Z");
    for size in 1..text.len() {
        let letters: Vec<char> = text.chars().collect();
        let mut stream = MaskStream::default();
        let pieces = letters.chunks(size).map(|it| stream.push(&String::from_iter(it), &mask));
        let masked = pieces.collect::<String>() + &stream.finish(&mask);
        assert_eq!(masked, "é [secret:KEY][secret:KEY] PASS=[secret:PASS], PASS=kettles\nq7Z");
    }
    assert_eq!(MaskStream::default().push("Waiting... ", &mask), "Waiting... ");
}

#[test]
fn a_login_is_taken_out_of_each_kind_of_settings_file() {
    let logins = [
        "//npm.shop.io/:_authToken=heron-words",
        "//npm.shop.io/:_auth = \"heron-words\"",
        "  npmAuthToken: heron-words",
        "index-url = https://ada:heron-words@pypi.shop.io/simple",
        "machine shop.io login ada password heron-words",
        "<username>ada</username><password>heron-words</password>",
        r#"{"shop.io": {"username": "ada", "password": "heron-words"}}"#,
    ];
    for line in logins {
        assert_eq!(redact_credentials("a", line).text, line.replace("heron-words", "withheldxxx"));
    }
    let settings = "always-auth=true\n_authToken=${NPM_TOKEN}\n[credential \"https://a.io\"]\n\
                    helper = store\nsigningkey = ~/.ssh/id.pub\nemail = ada@shop.io\n\
                    [user]\n\tsigningKey = 3AA5C34371567BD2\n";
    assert_eq!(redact_credentials("a", settings).text, settings);
}

#[test]
fn a_variable_is_a_secret_by_its_name_its_prefix_or_its_password() {
    let secrets =
        [("GH_TOKEN", "heron-words"), ("CI", "ghp_q7Zp2mXv9Lk4"), ("DB", "pg://a:heron@db")];
    let others =
        [("PWD", "/tmp/q7Zp2mXv9Lk4"), ("GIT_CONFIG_KEY_0", "user.name"), ("SESSION", KEY)];
    assert!(secrets.iter().all(|(name, value)| variable_secrets(name, value).len() == 1));
    assert!(others.iter().all(|(name, value)| variable_secrets(name, value).is_empty()));
}

proptest! {
    #[test]
    fn any_file_keeps_its_length(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "KEY", "A", "=", "=", "\n", "\r\n", "\"", "'", "#", " ", "é", "\\", "$", "${A", ":-",
                "}", "{", "x://", ":", "@", "/", "password", "-----BEGIN", "-----END", "sk-", KEY,
            ]),
            0..30,
        )
    ) {
        let file = pieces.concat();
        prop_assert_eq!(redact_env(&file).text.len(), file.len());
        mask_of(&file).apply(&file);
    }
}
