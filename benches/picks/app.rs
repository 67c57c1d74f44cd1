//! A large React project, served by the Vite of this checkout.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use porthole_protocol::SourcePlace;
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::TIMEOUT;

/// The page takes this title once React has drawn it.
pub const DRAWN_TITLE: &str = "Teas";

const COMPONENTS: usize = 2000;
const SHOWN: usize = 200;
const UNUSED_RULES: usize = 2000;
const SPOTS: usize = 41;
/// The cards are this wide and high, and eight of them fill a row.
const CARD: (f64, f64) = (150.0, 100.0);
const COLUMNS: usize = 8;

/// The cache stays out of this checkout's packages, in a folder that still counts as a library's.
const CONFIG: &str = "import react from '@vitejs/plugin-react'
export default { cacheDir: '.cache/node_modules/.vite', plugins: [react()] }
";

const PAGE: &str = "<!doctype html>
<div id='root'></div>
<script type='module' src='/src/main.jsx'></script>
";

const BUTTON: &str = "export function Button({ className = '', ...props }) {
  return <button className={`button ${className}`} {...props} />
}
";

const COMPONENT: &str = "import { Button } from '../Button'

const sizes = Array.from({ length: 12 }, (_, index) => (index + 1) * 50)

export function TeaNUMBER() {
  return (
    <section className='card'>
      <h2>Tea NUMBER</h2>
      <Button className='order'>Order tea NUMBER</Button>
      <ul>
        {sizes.map((grams) => (
          <li key={grams}>
            <b>{grams}</b> g
          </li>
        ))}
      </ul>
    </section>
  )
}
";

const STYLES: &str = ":root { --green: #2f4a38; --primary: var(--green) }
body { margin: 0; font-family: sans-serif }
main { display: grid; grid-template-columns: repeat(8, 150px) }
.card { height: 100px; overflow: hidden }
h2 { height: 30px; margin: 0; color: var(--primary) }
.button { display: block; width: 100%; height: 30px; color: white; background: var(--primary) }
";

pub struct App {
    pub folder: PathBuf,
    pub url: String,
    pub files: usize,
    _server: Child,
}

/// A point of the page, and the line that wrote the element there.
pub struct Spot {
    pub x: f64,
    pub y: f64,
    pub source: SourcePlace,
}

impl App {
    pub async fn start(folder: PathBuf) -> Self {
        let files = files();
        for (name, text) in &files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules");
        let packages = packages.canonicalize().expect("run `npm ci` first");
        symlink(&packages, folder.join("node_modules")).unwrap();
        Command::new("git").args(["init", "-q"]).current_dir(&folder).status().await.unwrap();

        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let server = Command::new(packages.join(".bin/vite"))
            .args(["--host", "127.0.0.1", "--strictPort", "--port", &address.port().to_string()])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let start = Instant::now();
        while TcpStream::connect(address).await.is_err() {
            assert!(start.elapsed() < TIMEOUT, "Vite did not start");
            sleep(Duration::from_millis(100)).await;
        }
        Self { folder, url: format!("http://{address}/"), files: files.len(), _server: server }
    }
}

/// Each spot is in another file. Headings take turns with buttons, which a shared wrapper makes.
pub fn spots() -> Vec<Spot> {
    let spot = |number: usize| {
        let (tag, down) = [("<h2", 15.0), ("<Button", 45.0)][number % 2];
        let index = COMPONENT.lines().position(|line| line.contains(tag)).unwrap();
        Spot {
            x: (number % COLUMNS) as f64 * CARD.0 + 40.0,
            y: (number / COLUMNS) as f64 * CARD.1 + down,
            source: SourcePlace { path: component_path(number), line: Some(index as u32 + 1) },
        }
    };
    (0..SPOTS).map(spot).collect()
}

fn files() -> Vec<(String, String)> {
    let unused_rules = (0..UNUSED_RULES).map(|it| format!(".offer-{it} {{ padding: {it}px }}\n"));
    let fixed = [
        (".gitignore", "node_modules\n.cache\n".to_owned()),
        ("vite.config.mjs", CONFIG.to_owned()),
        ("index.html", PAGE.to_owned()),
        ("src/Button.jsx", BUTTON.to_owned()),
        ("src/styles.css", STYLES.to_owned() + &unused_rules.collect::<String>()),
        ("src/main.jsx", main_module()),
    ];
    let components = (0..COMPONENTS)
        .map(|it| (component_path(it), COMPONENT.replace("NUMBER", &it.to_string())));
    fixed.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(components).collect()
}

fn component_path(number: usize) -> String {
    format!("src/shelf{}/Tea{number}.jsx", number / 50)
}

fn main_module() -> String {
    let import = |it| format!("import {{ Tea{it} }} from '/{}'", component_path(it));
    let imports = (0..SHOWN).map(import).collect::<Vec<_>>().join("\n");
    let cards = (0..SHOWN).map(|it| format!("      <Tea{it} />")).collect::<Vec<_>>().join("\n");
    format!(
        "import {{ useEffect }} from 'react'
import {{ createRoot }} from 'react-dom/client'
import './styles.css'
{imports}

function Shop() {{
  useEffect(() => {{ document.title = '{DRAWN_TITLE}' }}, [])
  return (
    <main>
{cards}
    </main>
  )
}}

createRoot(document.getElementById('root')).render(<Shop />)
"
    )
}
