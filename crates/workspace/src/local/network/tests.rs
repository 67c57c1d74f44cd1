//! Real commands in the private network, against servers on this machine's loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::{Endpoint, JobState};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::local::testing::{Project, eventually};
use crate::{
    CommandPolicy, Ending, LocalWorkspace, NetworkPolicy, Processes, SandboxLimits, Watch,
    Workspace,
};

/// Allows the hosts that it was given, one for each permit of its semaphore.
struct Judge {
    allowed: Vec<&'static str>,
    asked: Mutex<Vec<String>>,
    answers: Semaphore,
}

#[async_trait]
impl NetworkPolicy for Judge {
    async fn start_service(&self, _: u16) -> Option<Result<(), String>> {
        None
    }

    async fn permit(&self, endpoint: &Endpoint) -> Result<(), String> {
        self.asked.lock().push(endpoint.to_string());
        self.answers.acquire().await.unwrap().forget();
        if self.allowed.contains(&endpoint.host.as_str()) { Ok(()) } else { Err("No.".into()) }
    }
}

fn allowing(allowed: &[&'static str]) -> (Arc<Judge>, Option<SandboxLimits>) {
    let judge =
        Judge { allowed: allowed.to_vec(), asked: Mutex::default(), answers: Semaphore::new(99) };
    let judge = Arc::new(judge);
    let policy = CommandPolicy(Some(Arc::clone(&judge) as _));
    (judge, Some(SandboxLimits { policy, ..SandboxLimits::default() }))
}

/// Answers each HTTP request with "outside", and keeps its first line. It carries tunnels too.
fn server() -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, seen) = (listener.local_addr().unwrap().port(), Arc::<Mutex<Vec<_>>>::default());
    let kept = Arc::clone(&seen);
    std::thread::spawn(move || {
        for mut visitor in listener.incoming().flatten() {
            let mut lines =
                BufReader::new(visitor.try_clone().unwrap()).lines().map_while(Result::ok);
            while let Some(first) = lines.next() {
                lines.find(String::is_empty);
                kept.lock().push(first.clone());
                if !first.starts_with("CONNECT") {
                    let _ =
                        visitor.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\noutside");
                    break;
                }
                visitor.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            }
        }
    });
    (port, seen)
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

async fn output_of(project: &Project, line: &str, limits: Option<SandboxLimits>) -> String {
    project.run(project.command(line, limits)).await.output
}

async fn serve(project: &Project, workspace: &dyn Workspace, port: u16, text: &str) {
    project.shell(&format!("mkdir {text}; printf {text} >{text}/index.html"));
    let line = format!("python3 -m http.server --bind 127.0.0.1 --directory {text} {port}");
    workspace.start_job(project.command(&line, allowing(&[]).1)).await.unwrap();
    while !workspace.listens_on(port).await {
        assert!(workspace.jobs().borrow().iter().all(|job| job.state == JobState::Running));
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

async fn get(mut server: impl crate::Connection) -> String {
    server.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
    let mut page = String::new();
    server.read_to_string(&mut page).await.unwrap();
    page.rsplit('\n').next().unwrap().to_owned()
}

async fn get_from_localhost(port: u16) -> String {
    get(tokio::net::TcpStream::connect(("127.0.0.1", port)).await.unwrap()).await
}

#[tokio::test]
async fn a_projects_server_is_reached_by_its_commands_and_by_the_person() {
    let (project, port) = (Project::new(), free_port());
    serve(&project, project.workspace.as_ref(), port, "own").await;
    let (judge, limits) = allowing(&[]);
    assert_eq!(output_of(&project, &format!("curl -s localhost:{port}"), limits).await, "own");
    assert_eq!(*judge.asked.lock(), [""; 0]);
    assert_eq!(get_from_localhost(port).await, "own");

    project.workspace.kill_all().await;
    eventually("its port is free", || TcpStream::connect(("127.0.0.1", port)).is_err()).await;
}

#[tokio::test]
async fn worktrees_use_the_port_that_the_person_uses() {
    let (project, (port, _)) = (Project::new(), server());
    let open = || LocalWorkspace::open_with_own_port(project.options.clone()).unwrap();
    let (one, two) = (open(), open());
    serve(&project, &one, port, "one").await;
    serve(&project, &two, port, "two").await;
    assert_eq!(get(one.connect(port).await.unwrap()).await, "one");
    assert_eq!(get_from_localhost(two.forward(port, true).await.unwrap()).await, "two");
    assert_eq!(get_from_localhost(port).await, "outside");
}

#[tokio::test]
async fn a_projects_job_finds_the_persons_port_taken_and_a_test_does_not() {
    let (project, (port, _)) = (Project::new(), server());
    let line =
        format!("python3 -c 'import socket; socket.create_server((\"\", {port}))' && echo fine");
    assert_eq!(output_of(&project, &line, allowing(&[]).1).await, "fine\n");

    let job = project.workspace.start_job(project.command(&line, allowing(&[]).1)).await.unwrap();
    let mut jobs = project.workspace.jobs();
    jobs.wait_for(|jobs| jobs[0].state != JobState::Running).await.unwrap();
    let said = project.workspace.job_output(&job.id, 0).await.unwrap().text;
    assert!(said.contains("already in use") && said.contains(&format!("Port {port} is taken")));
}

#[tokio::test]
async fn the_real_localhost_is_judged_where_something_listens() {
    let (project, (port, seen)) = (Project::new(), server());
    let (judge, limits) = allowing(&[]);
    let line = format!("curl -s 127.0.0.1:{port}; curl -s 127.0.0.1:{}", free_port());
    let refusal = format!("\n[Porthole refused the connection to localhost:{port}. No.]\n");
    assert_eq!(output_of(&project, &line, limits).await, refusal);
    assert_eq!(*judge.asked.lock(), [format!("localhost:{port}")]);
    assert_eq!(*seen.lock(), [""; 0]);

    // A blocking socket, a program with an event loop, a second thread, and IPv4 inside IPv6.
    let fetch = format!("fetch('http://127.0.0.1:{port}').then(r => r.text()).then(console.log)");
    let open = format!("print(urllib.request.urlopen('http://[::ffff:127.0.0.1]:{port}').status)");
    for (line, expected) in [
        (format!("exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'Hi\\n\\n' >&3; cat <&3"), "outside"),
        (format!("node -e \"{fetch}\""), "outside\n"),
        (
            format!(
                "python3 -c \"import threading, urllib.request; threading.Timer(0, lambda: {open}).start()\""
            ),
            "200\n",
        ),
    ] {
        let output = output_of(&project, &line, allowing(&["localhost"]).1).await;
        assert!(output.ends_with(expected), "{line}: {output}");
    }
}

#[tokio::test]
async fn a_held_command_goes_on_and_its_time_stands_still() {
    let (project, (port, _)) = (Project::new(), server());
    let (judge, limits) = allowing(&["localhost"]);
    judge.answers.forget_permits(99);
    let command = project.command(&format!("curl -s 127.0.0.1:{port}"), limits);
    let timeout = Duration::from_secs(4);
    let watch = Watch { timeout, cancel: &CancellationToken::new(), output: &|_| {} };
    let answering = async {
        eventually("it asks", || !judge.asked.lock().is_empty()).await;
        tokio::time::sleep(timeout).await;
        judge.answers.add_permits(1);
    };
    let (finished, ()) = tokio::join!(project.workspace.run(command, watch), answering);
    let finished = finished.unwrap();
    assert_eq!((finished.output.as_str(), finished.ending), ("outside", Ending::Exited(0)));
}

#[tokio::test]
async fn a_name_is_judged_and_goes_through_the_systems_proxy() {
    let (port, seen) = server();
    let project = Project::new().with_variable("http_proxy", format!("http://127.0.0.1:{port}"));
    // The first two follow the variable, and the others take no notice of it.
    let line = "for way in '' --proxytunnel '--noproxy *'; do set -f
        curl -s $way http://tea.example/a; curl -fs $way http://coffee.example/b; done";
    let output = output_of(&project, line, allowing(&["tea.example"]).1).await;
    let refusal = "\n[Porthole refused the connection to coffee.example:80. No.]\n";
    assert_eq!(output, "outside".repeat(3) + refusal);
    let tunnel = ["CONNECT tea.example:80 HTTP/1.1", "GET /a HTTP/1.1"];
    assert_eq!(
        *seen.lock(),
        [&["GET http://tea.example/a HTTP/1.1"][..], &tunnel, &tunnel].concat()
    );
}

#[tokio::test]
async fn a_command_with_the_network_has_the_real_localhost_and_the_workspaces() {
    let (project, (real, _), own) = (Project::new(), server(), free_port());
    serve(&project, project.workspace.as_ref(), own, "own").await;
    let datagrams = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = datagrams.local_addr().unwrap().port();
    let send = |word: &str| format!("printf {word} >/dev/udp/127.0.0.1/{port}");
    output_of(&project, &send("early"), allowing(&["localhost"]).1).await;

    let line = format!("curl -s 127.0.0.1:{real} 127.0.0.1:{own}; {}", send("late"));
    let online = SandboxLimits { network: true, ..SandboxLimits::default() };
    assert_eq!(output_of(&project, &line, Some(online)).await, "outsideown");
    let mut word = [0; 8];
    let length = datagrams.recv(&mut word).unwrap();
    assert_eq!(&word[..length], b"late");
}
