//! Serves the page and its two requests, to this machine's browser and to no other site.
//!
//! `POST /begin?TAB` takes a [`Setup`](crate::setup::Setup) and gives the heat map.
//! `POST /advance?TAB` takes a number of transitions and gives the chains' progress.

use crate::tabs::Tabs;
use oxhttp::model::{Body, Method, Request, Response, StatusCode, header};
use oxhttp::{ListeningServer, Server};
use serde::{Serialize, de::DeserializeOwned};
use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

/// The most bytes in a body. `oxhttp` bounds the headers.
const MAX_BODY: usize = 16 * 1024;
const MAX_TRANSITIONS: usize = 200;
const MAX_CONNECTIONS: usize = 128;

macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), $kind, include_str!(concat!("page/", $name))),)*)*]
    };
}

/// The path, the media type and the text of each file.
const FILES: &[(&str, &str, &str)] = files! {
    "text/html": "index.html";
    "text/css": "style.css";
    "text/javascript": "main.js" "controls.js" "fits.js" "heat.js" "plot.js" "points.js"
        "readouts.js" "scene.js" "targets.js" "traces.js" "walks.js";
};

type Refusal = (StatusCode, String);
type Answer = Result<(&'static str, Body), Refusal>;

/// Listens on the loopback address. Port 0 stands for any that is free.
pub fn start(port: u16) -> io::Result<(SocketAddr, ListeningServer)> {
    // `oxhttp` does not say which port it was given.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
    let tabs = Tabs::default();
    let server = Server::new(move |request| {
        respond(check_source(request, address.port()).and_then(|()| route(request, &tabs)))
    });
    Ok((address, server.bind(address).with_max_concurrent_connections(MAX_CONNECTIONS).spawn()?))
}

/// Any site can make a browser send requests here: under its own name by DNS rebinding, which
/// `Host` gives away, or under ours, which `Origin` does.
fn check_source(request: &Request<Body>, port: u16) -> Result<(), Refusal> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
    let host = text(header::HOST).unwrap_or("");
    // Browsers leave out the default port.
    let (name, given) = host.split_once(':').unwrap_or((host, "80"));
    let is_ours = ["127.0.0.1", "localhost"].contains(&name) && given.parse() == Ok(port);
    if is_ours && text(header::ORIGIN).is_none_or(|origin| origin == format!("http://{host}")) {
        return Ok(());
    }
    Err((StatusCode::FORBIDDEN, "the explorer answers only its own page".to_owned()))
}

fn route(request: &mut Request<Body>, tabs: &Tabs) -> Answer {
    let uri = request.uri().clone();
    let tab = uri.query().unwrap_or("");
    match (request.method(), uri.path()) {
        (&Method::POST, "/begin") => json(tabs.begin(tab, read(request)?)),
        (&Method::POST, "/advance") => {
            let count = read(request)?;
            if count > MAX_TRANSITIONS {
                return Err(bad(format!("ask for at most {MAX_TRANSITIONS} transitions")));
            }
            let gone = || (StatusCode::GONE, "this tab has no chains".to_owned());
            json(tabs.advance(tab, count).ok_or_else(gone)?)
        }
        (method, path) => {
            let path = if path == "/" { "/index.html" } else { path };
            let file = FILES.iter().find(|file| method == Method::GET && file.0 == path);
            let missing = || (StatusCode::NOT_FOUND, format!("there is no {method} {path}"));
            file.map(|&(_, kind, text)| (kind, text.into())).ok_or_else(missing)
        }
    }
}

fn read<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, Refusal> {
    let mut bytes = Vec::new();
    request.body_mut().take(MAX_BODY as u64 + 1).read_to_end(&mut bytes).map_err(bad)?;
    if bytes.len() > MAX_BODY {
        let rule = format!("a request can have at most {MAX_BODY} bytes");
        return Err((StatusCode::PAYLOAD_TOO_LARGE, rule));
    }
    serde_json::from_slice(&bytes).map_err(bad)
}

fn json(result: Result<impl Serialize, probity::Error>) -> Answer {
    let bytes = serde_json::to_vec(&result.map_err(bad)?).expect("replies hold no maps");
    Ok(("application/json", bytes.into()))
}

fn bad(error: impl ToString) -> Refusal {
    (StatusCode::BAD_REQUEST, error.to_string())
}

fn respond(answer: Answer) -> Response<Body> {
    let (status, kind, body) = match answer {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err((status, reason)) => (status, "text/plain", reason.into()),
    };
    let policy = "default-src 'self'; img-src data:; frame-ancestors 'none'";
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))
        .header(header::CONTENT_SECURITY_POLICY, policy)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .body(body)
        .expect("the headers are valid")
}
