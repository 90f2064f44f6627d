//! A copy of one exchange, taken as its bytes go by.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, ready};
use std::time::Instant;

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};

use super::exchange::{CapturedExchange, Ending, Side};
use super::log_file::Queue;
use crate::base::lock;

/// An exchange that is under way. It goes to the log when its last holder lets go, so every way for an exchange to end is logged alike.
pub struct Capture {
    captured: Mutex<CapturedExchange>,
    started: Instant,
    queue: Queue,
}

impl Capture {
    pub fn new(captured: CapturedExchange, queue: Queue) -> Arc<Capture> {
        let (captured, started) = (Mutex::new(captured), Instant::now());
        Arc::new(Capture {
            captured,
            started,
            queue,
        })
    }

    pub fn edit(&self) -> MutexGuard<'_, CapturedExchange> {
        lock(&self.captured)
    }

    fn keep(&self, side: Side, bytes: &[u8]) {
        self.edit().keep(side, bytes, self.started.elapsed());
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        let captured = std::mem::take(&mut *self.edit());
        self.queue.send(captured);
    }
}

/// A body that passes on each frame at once, and keeps a copy.
pub struct Tap {
    body: Incoming,
    capture: Arc<Capture>,
    side: Side,
    failure: Option<hyper::Error>,
}

impl Tap {
    pub fn new(body: Incoming, capture: Arc<Capture>, side: Side) -> Tap {
        let tap = Tap {
            body,
            capture,
            side,
            failure: None,
        };
        if tap.body.is_end_stream() {
            tap.end(Ending::Whole);
        }
        tap
    }

    fn end(&self, ending: Ending) {
        if self.side == Side::Reply {
            self.capture.edit().ending = ending;
        }
    }
}

impl Body for Tap {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, hyper::Error>>> {
        if let Some(failure) = self.failure.take() {
            return Poll::Ready(Some(Err(failure)));
        }
        match ready!(Pin::new(&mut self.body).poll_frame(context)) {
            Some(Ok(frame)) => {
                if let Some(bytes) = frame.data_ref() {
                    self.capture.keep(self.side, bytes);
                }
                // Hyper asks for no more frames after either.
                if frame.is_trailers() || self.body.is_end_stream() {
                    self.end(Ending::Whole);
                }
                Poll::Ready(Some(Ok(frame)))
            }
            Some(Err(failure)) => {
                self.end(Ending::BrokenOff);
                // On an error hyper drops what it has buffered. Pausing once makes it send that first.
                self.failure = Some(failure);
                context.waker().wake_by_ref();
                Poll::Pending
            }
            None => {
                self.end(Ending::Whole);
                Poll::Ready(None)
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.failure.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
