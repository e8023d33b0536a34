//! The explorer: a page on which the samplers walk a posterior whose data can be dragged.
//!
//! `cargo run --release --example explorer [PORT]` prints its address. The page under `page/` only
//! draws and sends input; every density, transition and diagnostic comes from the library.

mod chains;
mod heat;
mod readouts;
mod server;
mod setup;
mod tabs;
mod targets;

use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let port = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => Some(0),
        [port] => port.parse().ok(),
        _ => None,
    };
    let port = port.ok_or("usage: explorer [PORT]")?;
    let (address, server) =
        server::start(port).map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    println!("The explorer is at http://{address}/ (Ctrl-C stops it)");
    Ok(server.join()?)
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
