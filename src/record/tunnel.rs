//! Passes a WebSocket through. OpenAI's SDK opens its realtime API on the same base URL as everything else.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

type Socket = TokioIo<Upgraded>;

/// Copies both ways until either side closes.
pub async fn join(app: OnUpgrade, provider: OnUpgrade) {
    let (Ok(app), Ok(provider)) = tokio::join!(app, provider) else {
        return;
    };
    let (mut app, mut provider) = (TokioIo::new(app), TokioIo::new(provider));
    let (mut going, mut coming) = (Vec::new(), Vec::new());
    let _ = poll_fn(
        |context| match pump(context, &mut app, &mut going, &mut provider) {
            Poll::Pending => pump(context, &mut provider, &mut coming, &mut app),
            ended => ended,
        },
    )
    .await;
}

/// Moves bytes one way for as long as it can. `unsent` holds what was read and could not be written yet.
fn pump(
    context: &mut Context,
    from: &mut Socket,
    unsent: &mut Vec<u8>,
    to: &mut Socket,
) -> Poll<io::Result<()>> {
    loop {
        while !unsent.is_empty() {
            match ready!(Pin::new(&mut *to).poll_write(context, unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => drop(unsent.drain(..written)),
            }
        }
        ready!(Pin::new(&mut *to).poll_flush(context))?;
        let mut space = [0; 16 * 1024];
        let mut buffer = ReadBuf::new(&mut space);
        ready!(Pin::new(&mut *from).poll_read(context, &mut buffer))?;
        if buffer.filled().is_empty() {
            return Poll::Ready(Ok(()));
        }
        unsent.extend_from_slice(buffer.filled());
    }
}
