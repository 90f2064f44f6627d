//! An HTTP/1 server that adds nothing to a response and holds nothing back.

use std::error::Error;
use std::io;
use std::time::Duration;

use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use super::Runtime;

/// Accepting fails while the process is out of file descriptors, until a connection ends.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Serves until the runtime is dropped. An error from `answer` closes that connection with no response.
pub fn serve<A, B, E>(
    listener: std::net::TcpListener,
    answer: impl Fn(Request<Incoming>) -> A + Clone + Send + 'static,
) -> io::Result<Runtime>
where
    A: Future<Output = Result<Response<B>, E>> + Send + 'static,
    B: Body<Data = Bytes, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
    E: Error + Send + Sync + 'static,
{
    let runtime = Runtime::start()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _inside = runtime.handle().enter();
        TcpListener::from_std(listener)?
    };
    runtime.handle().spawn(async move {
        loop {
            let Ok((socket, _)) = listener.accept().await else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            // Without this, a stream's small events would be held back to fill a packet.
            let _ = socket.set_nodelay(true);
            let connection = http1::Builder::new()
                .preserve_header_case(true)
                .auto_date_header(false)
                .serve_connection(TokioIo::new(socket), service_fn(answer.clone()))
                .with_upgrades();
            // A connection that fails has been closed, which is all that its client needs to know.
            tokio::spawn(connection);
        }
    });
    Ok(runtime)
}
