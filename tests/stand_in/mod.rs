//! A stand-in for a provider, on loopback. It speaks the four APIs, told apart by the path. It refuses what the real
//! ones refuse (`rules`), and otherwise streams what the test tells it to (`streams`), or fails as it is told to.

mod rules;
mod streams;

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

/// The usage that every reply reports. `INPUT` includes `READ`.
pub const INPUT: u64 = 1000;
pub const READ: u64 = 600;
pub const OUTPUT: u64 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Messages,
    Chat,
    Responses,
    Gemini,
}

/// A request that the server got.
#[derive(Clone, Debug)]
pub struct Asked {
    pub api: Api,
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

/// What the server does with one request.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    words: String,
    /// Each tool's name, and its arguments as text.
    calls: Vec<(String, String)>,
    thinks: bool,
    has_no_usage: bool,
    reaches_limit: bool,
    delay: Duration,
    byte_by_byte: bool,
    drops_connection: bool,
    fault: Option<Fault>,
    /// A status and a body, in place of a stream.
    whole: Option<(u16, String)>,
    headers: Vec<(String, String)>,
}

/// What happens once the words have been sent, and before the events that end a reply.
#[derive(Clone, Debug)]
pub enum Fault {
    Cut,
    /// Nothing more is sent until [`StandIn::resume`].
    Stall,
    Error(String),
    Garbage,
    Flood,
}

impl Turn {
    pub fn says(words: &str) -> Turn {
        Turn {
            words: words.to_owned(),
            ..Turn::default()
        }
    }

    /// Answers with an error in the API's shape.
    pub fn refuses(status: u16, message: &str) -> Turn {
        let error = json!({ "error": { "type": "error", "code": status, "message": message } });
        Turn::answers(status, &error.to_string())
    }

    pub fn answers(status: u16, body: &str) -> Turn {
        Turn {
            whole: Some((status, body.to_owned())),
            ..Turn::default()
        }
    }

    /// Closes the connection with no answer at all.
    pub fn dropped() -> Turn {
        Turn {
            drops_connection: true,
            ..Turn::default()
        }
    }

    /// `arguments` is a `Value`, or text that need not be JSON.
    pub fn calls(mut self, tool: &str, arguments: impl ToString) -> Turn {
        self.calls.push((tool.to_owned(), arguments.to_string()));
        self
    }

    /// Opens the reply with signed thinking.
    pub fn thinking(self) -> Turn {
        Turn {
            thinks: true,
            ..self
        }
    }

    pub fn without_usage(self) -> Turn {
        Turn {
            has_no_usage: true,
            ..self
        }
    }

    pub fn up_to_the_limit(self) -> Turn {
        Turn {
            reaches_limit: true,
            ..self
        }
    }

    pub fn after(self, delay: Duration) -> Turn {
        Turn { delay, ..self }
    }

    /// Sends each byte as a chunk of its own.
    pub fn byte_by_byte(self) -> Turn {
        Turn {
            byte_by_byte: true,
            ..self
        }
    }

    pub fn then(self, fault: Fault) -> Turn {
        Turn {
            fault: Some(fault),
            ..self
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Turn {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

pub struct StandIn {
    port: u16,
    shared: Arc<Shared>,
}

struct Shared {
    answer: Box<dyn Fn(&Asked) -> Turn + Send + Sync>,
    asked: Mutex<Vec<Asked>>,
    is_resumed: Mutex<bool>,
    resumed: Condvar,
}

impl StandIn {
    /// Gives these turns in order, and then says "Goodbye." to every request.
    pub fn replying(turns: impl IntoIterator<Item = Turn>) -> StandIn {
        let turns = Mutex::new(VecDeque::from_iter(turns));
        StandIn::with(move |_| {
            let next = turns.lock().unwrap().pop_front();
            next.unwrap_or_else(|| Turn::says("Goodbye."))
        })
    }

    pub fn with(answer: impl Fn(&Asked) -> Turn + Send + Sync + 'static) -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = StandIn {
            port: listener.local_addr().unwrap().port(),
            shared: Arc::new(Shared {
                answer: Box::new(answer),
                asked: Mutex::default(),
                is_resumed: Mutex::default(),
                resumed: Condvar::new(),
            }),
        };
        let shared = server.shared.clone();
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || shared.serve(connection));
            }
        });
        server
    }

    /// For `--base-url`, whatever the API.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.shared.asked.lock().unwrap().clone()
    }

    /// Lets every stalled reply go on to its end.
    pub fn resume(&self) {
        *self.shared.is_resumed.lock().unwrap() = true;
        self.shared.resumed.notify_all();
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.resume();
    }
}

impl Shared {
    fn serve(&self, mut connection: TcpStream) -> io::Result<()> {
        connection.set_nodelay(true)?;
        let mut reader = BufReader::new(connection.try_clone()?);
        while let Some(asked) = read_request(&mut reader)? {
            let number = {
                let mut all = self.asked.lock().unwrap();
                all.push(asked.clone());
                all.len()
            };
            let turn = match rules::check(&asked) {
                Ok(()) => (self.answer)(&asked),
                Err(why) => Turn::refuses(400, &why),
            };
            if turn.drops_connection {
                break;
            }
            std::thread::sleep(turn.delay);
            match &turn.whole {
                Some((status, body)) => {
                    let mut head = format!(
                        "HTTP/1.1 {status} Whole\r\ncontent-length: {}\r\n",
                        body.len()
                    );
                    for (name, value) in &turn.headers {
                        head += &format!("{name}: {value}\r\n");
                    }
                    connection.write_all(format!("{head}\r\n{body}").as_bytes())?;
                }
                None => self.stream(&mut connection, &asked, &turn, number)?,
            }
        }
        Ok(())
    }

    fn stream(
        &self,
        out: &mut TcpStream,
        asked: &Asked,
        turn: &Turn,
        number: usize,
    ) -> io::Result<()> {
        out.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let mut send = |text: &str| {
            let size = if turn.byte_by_byte { 1 } else { usize::MAX };
            text.as_bytes().chunks(size).try_for_each(|chunk| {
                out.write_all(
                    &[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat(),
                )
            })
        };
        let [opening, ending] = streams::of(asked, turn, number);
        send(&opening)?;
        match &turn.fault {
            None => send(&ending)?,
            Some(Fault::Cut) => return Err(io::ErrorKind::ConnectionAborted.into()),
            Some(Fault::Stall) => {
                let is_resumed = self.is_resumed.lock().unwrap();
                drop(self.resumed.wait_while(is_resumed, |resumed| !*resumed));
                send(&ending)?;
            }
            Some(Fault::Error(message)) => send(&streams::error(asked.api, message))?,
            Some(Fault::Garbage) => send(&format!("data: {{not JSON\n\n{ending}"))?,
            Some(Fault::Flood) => loop {
                send(&"x".repeat(1 << 16))?;
            },
        }
        out.write_all(b"0\r\n\r\n")
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Asked>> {
    let mut lines = reader.by_ref().lines();
    let Some(first) = lines.next().transpose()? else {
        return Ok(None);
    };
    let path = first.split(' ').nth(1).unwrap().to_owned();
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines
        .next()
        .transpose()?
        .unwrap_or_default()
        .split_once(": ")
    {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    let api = match path.rsplit('/').next().unwrap() {
        "messages" => Api::Messages,
        "responses" => Api::Responses,
        end if end.ends_with(":streamGenerateContent?alt=sse") => Api::Gemini,
        _ => Api::Chat,
    };
    let body = serde_json::from_slice(&body).unwrap_or_default();
    Ok(Some(Asked {
        api,
        path,
        headers,
        body,
    }))
}
