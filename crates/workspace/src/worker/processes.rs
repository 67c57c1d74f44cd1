//! The calls that run programs.

use std::io;
use std::time::Duration;

use futures::StreamExt;
use serde_bytes::ByteBuf;
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio_util::io::ReaderStream;
use tokio_util::sync::CancellationToken;

use super::calls::{Open, reply};
use crate::wire::{self, Printed, ProcessCall, Progress, Stream};
use crate::{Command, LocalWorkspace, ProcessError, Processes, Server, Watch};

pub(super) async fn answer(open: &Open, call: ProcessCall, mut stream: Stream) -> io::Result<()> {
    let workspace = &open.workspace;
    match call {
        ProcessCall::OwnPort => reply(stream, workspace.own_port()).await,
        ProcessCall::Survey => reply(stream, workspace.survey()).await,
        ProcessCall::Mask => {
            reply(stream, async { workspace.mask().await.secrets().to_vec() }).await
        }
        ProcessCall::HasProgram(name) => reply(stream, workspace.has_program(&name)).await,
        ProcessCall::ListensOn(port) => reply(stream, workspace.listens_on(port)).await,
        ProcessCall::PrivatePorts => reply(stream, workspace.private_ports()).await,
        ProcessCall::LendPolicy => open.policies.borrow(stream).await,
        ProcessCall::Run { command, timeout, policy } => {
            run(workspace, open.policies.give_to(command, policy), timeout, stream).await
        }
        ProcessCall::StartServer { command, variables } => {
            relay(workspace.start_server(command, variables).await, stream).await
        }
        ProcessCall::StartGuest { command, variables, policy } => {
            let command = open.policies.give_to(command, policy);
            relay(workspace.start_guest(command, variables).await, stream).await
        }
        ProcessCall::Listen => open.arrivals.announce(workspace.listen().await, stream).await,
        ProcessCall::Accept(number) => open.arrivals.accept(number, stream).await,
        ProcessCall::OpenTerminal(shell, policy) => {
            let shell = crate::Shell { policy: open.policies.take(policy), ..shell };
            let opened = workspace.open_terminal(shell).await;
            wire::send(&mut stream, &opened.as_ref().map(drop)).await?;
            let Ok(pty) = opened else { return Ok(()) };
            wire::serve_terminal(pty, stream).await
        }
        ProcessCall::JobOutput { job, from } => {
            reply(stream, workspace.job_output(&job, from)).await
        }
        ProcessCall::StartJob(command, policy) => {
            let started = workspace.start_job(open.policies.give_to(command, policy)).await;
            wire::send(&mut stream, &(started, open.job_list())).await
        }
        ProcessCall::KillJob(job) => {
            let killed = workspace.kill_job(&job).await;
            wire::send(&mut stream, &(killed, open.job_list())).await
        }
        ProcessCall::KillAll => {
            workspace.kill_all().await;
            wire::send(&mut stream, &(Ok::<(), ProcessError>(()), open.job_list())).await
        }
    }
}

async fn run(
    workspace: &LocalWorkspace,
    command: Command,
    timeout: Duration,
    stream: Stream,
) -> io::Result<()> {
    let (mut control, mut to_porthole) = tokio::io::split(stream);
    // The command goes on while the line is broken, and its output waits here.
    let (progress, mut waiting) = mpsc::unbounded_channel();
    let cancel = CancellationToken::new();
    let running = async {
        let progress = progress;
        let output = |text: &str| drop(progress.send(Progress::Output(text.to_owned())));
        let result =
            workspace.run(command, Watch { timeout, cancel: &cancel, output: &output }).await;
        let _ = progress.send(Progress::Ended(result));
        Ok(())
    };
    let telling = async {
        while let Some(progress) = waiting.recv().await {
            wire::send(&mut to_porthole, &progress).await?;
        }
        io::Result::Ok(())
    };
    let listening = async {
        while control.read_u8().await.is_ok() {
            cancel.cancel();
        }
    };
    tokio::select! {
        told = futures::future::try_join(running, telling) => told.map(drop),
        () = listening => Ok(()),
    }
}

async fn relay(started: Result<Server, ProcessError>, mut stream: Stream) -> io::Result<()> {
    wire::send(&mut stream, &started.as_ref().map(drop)).await?;
    let Ok(Server { mut input, output, errors, owner: _owner }) = started else { return Ok(()) };
    let (mut from_porthole, mut to_porthole) = tokio::io::split(stream);
    let chunks = |pipe, kind: fn(ByteBuf) -> Printed| {
        ReaderStream::new(pipe).map(move |chunk| chunk.map(|bytes| kind(ByteBuf::from(bytes))))
    };
    let mut printed =
        futures::stream::select(chunks(output, Printed::Output), chunks(errors, Printed::Errors));
    let printing = async {
        while let Some(chunk) = printed.next().await {
            wire::send(&mut to_porthole, &chunk?).await?;
        }
        Ok(())
    };
    let typing = async {
        // A server that has stopped reading may still have last words.
        let _ = tokio::io::copy(&mut from_porthole, &mut input).await;
        tokio::io::copy(&mut from_porthole, &mut tokio::io::sink()).await.map(drop)
    };
    tokio::select! {
        ended = printing => ended,
        ended = typing => ended,
    }
}
