//! Stands between a command and the system's HTTP proxy, so that the hosts behind it are judged.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use porthole_protocol::Endpoint;
use tokio::net::TcpStream;

use super::router::{Route, Router};
use crate::network::relay;

type Reply = Response<Either<Incoming, Full<Bytes>>>;

pub(super) async fn serve(client: TcpStream, proxy: Endpoint, router: Arc<Router>) {
    let answer = service_fn(|request| async {
        Ok::<_, Infallible>(pass_on(request, &proxy, &router).await.unwrap_or_else(|error| {
            let is_refused = error.kind() == io::ErrorKind::PermissionDenied;
            let status = if is_refused { StatusCode::FORBIDDEN } else { StatusCode::BAD_GATEWAY };
            plain(status, format!("{error}\n"))
        }))
    });
    let server = hyper::server::conn::http1::Builder::new();
    // The command learns of a failure by the close.
    let _ = server.serve_connection(TokioIo::new(client), answer).with_upgrades().await;
}

async fn pass_on(
    mut request: Request<Incoming>,
    proxy: &Endpoint,
    router: &Arc<Router>,
) -> io::Result<Reply> {
    let host = request.uri().host().ok_or_else(|| io::Error::other("The request names no host"))?;
    let usual_port = if request.uri().scheme_str() == Some("https") { 443 } else { 80 };
    let endpoint = Endpoint::new(host, request.uri().port_u16().unwrap_or(usual_port));
    // The proxy's localhost is not the workspace's.
    if endpoint.is_localhost() {
        return serve_from_localhost(request, endpoint.port, router).await;
    }
    router.permit(&endpoint).await?;
    let upstream = TcpStream::connect((proxy.host.as_str(), proxy.port)).await?;
    let is_tunnel = request.method() == Method::CONNECT;
    let client_side = hyper::upgrade::on(&mut request);
    let mut response = exchange(request, upstream).await?;
    if is_tunnel && response.status().is_success() {
        let proxy_side = hyper::upgrade::on(&mut response);
        tokio::spawn(async move {
            if let Ok((client, proxy)) = tokio::try_join!(client_side, proxy_side) {
                relay(TokioIo::new(client), TokioIo::new(proxy)).await;
            }
        });
    }
    Ok(response.map(Either::Left))
}

async fn serve_from_localhost(
    mut request: Request<Incoming>,
    port: u16,
    router: &Arc<Router>,
) -> io::Result<Reply> {
    let server = match router.route_localhost(port).await? {
        Route::Private => router.network.loopback.connect(port).await?,
        Route::Outside => TcpStream::connect(("localhost", port)).await?,
    };
    if request.method() == Method::CONNECT {
        tokio::spawn(async move {
            if let Ok(client) = hyper::upgrade::on(request).await {
                relay(TokioIo::new(client), server).await;
            }
        });
        return Ok(plain(StatusCode::OK, String::new()));
    }
    *request.uri_mut() =
        request.uri().path_and_query().cloned().map(Into::into).unwrap_or_default();
    request.headers_mut().remove(hyper::header::PROXY_AUTHORIZATION);
    Ok(exchange(request, server).await?.map(Either::Left))
}

async fn exchange(request: Request<Incoming>, server: TcpStream) -> io::Result<Response<Incoming>> {
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(server));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    tokio::spawn(connection.with_upgrades());
    sender.send_request(request).await.map_err(io::Error::other)
}

fn plain(status: StatusCode, text: String) -> Reply {
    let mut reply = Response::new(Either::Right(Full::from(text)));
    *reply.status_mut() = status;
    reply
}
