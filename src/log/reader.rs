//! Turns a log's records into exchanges, and can go on once the log has grown.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use imbl::Vector;

use super::continued::{Memory, ReplyItems};
use super::records::reply::ReplySummary;
use super::records::{
    self, Bookmark, LogEntry, LogRecord, Loss, PassedOver, RawExchange, Unfinished, Unreadable,
};
use super::{Log, miscounts};
use crate::api::{Api, Request, Tiers, Usage, Vendor};
use crate::base::words::{clip, grouped};
use crate::base::{Problem, Rule};
use crate::billing::model::CacheKind;
use crate::billing::{Biller, Catalog, Counter, Ledger, Model};
use crate::script::MeasuredUsage;
use crate::timeline::{ElementPool, Exchange, Output};

const MOST_MARKERS: usize = 4;
/// Stands for the name where a record gives none.
const UNNAMED: &str = "(unnamed)";

/// An exchange as the log has it, before it has its place among the others.
struct Logged {
    exchange: Exchange,
    /// In seconds since 1970.
    time: Option<f64>,
    reply: LoggedReply,
    id: Option<String>,
    is_in_batch: bool,
}

/// What is kept of a reply.
struct LoggedReply {
    usage: Option<Usage>,
    tiers: Tiers,
    id: Option<String>,
    items: Option<ReplyItems>,
}

impl LoggedReply {
    fn of(reply: ReplySummary, pool: &mut ElementPool) -> LoggedReply {
        LoggedReply {
            usage: reply.usage,
            tiers: reply.tiers,
            id: reply.id,
            items: reply
                .output
                .and_then(|output| ReplyItems::of(*output, pool)),
        }
    }
}

impl Logged {
    /// With what its reply says: the usage, and the tiers that it was served at.
    fn answered_by(&self, reply: &LoggedReply) -> Exchange {
        let mut exchange = self.exchange.clone();
        exchange.recorded = reply.usage.map(|usage| MeasuredUsage {
            usage,
            ..MeasuredUsage::default()
        });
        let asked = exchange.request.settings.tiers;
        let served = match self.is_in_batch {
            true => reply.tiers.or(asked).in_batch(),
            false => reply.tiers.or(asked),
        };
        if served.priced() != asked.priced() {
            Arc::make_mut(&mut exchange.request).settings.tiers = served;
        }
        exchange
    }
}

/// Reads one log, and goes on from where it stopped.
pub struct LogReader {
    path: PathBuf,
    catalog: Catalog,
    contents: ReadSoFar,
    read_at: SystemTime,
}

/// All that has been read of one file.
#[derive(Default)]
struct ReadSoFar {
    /// Where to go on from, and the ends of what lies before it. None if it must be read from its start.
    bookmark: Option<(Bookmark, Vec<u8>)>,
    logged: Vec<Logged>,
    pool: ElementPool,
    /// By the names that records give, so that each is looked up once.
    models: HashMap<Vec<String>, Arc<Model>>,
    unknown_models: HashSet<String>,
    /// The replies that are logged apart from their requests, by id.
    replies: HashMap<String, LoggedReply>,
    /// The ids and times of the exchanges that have both. LangSmith may log a run twice.
    runs: HashSet<(String, u64)>,
    problems: Vec<Problem>,
    passed_over: BTreeMap<PassedOver, usize>,
    lost: BTreeSet<Loss>,
    /// Whether any record was of a known format.
    is_known: bool,
}

impl LogReader {
    pub fn new(path: &Path, catalog: Catalog) -> LogReader {
        LogReader {
            path: path.to_owned(),
            catalog,
            contents: ReadSoFar::default(),
            read_at: SystemTime::now(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// When the last reading began.
    pub fn read_at(&self) -> SystemTime {
        self.read_at
    }

    /// Reads what the log has gained, or all of it if it is another file now. `progress` hears of the bytes read.
    pub fn read_on(
        &mut self,
        unfinished: Unfinished,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Problem> {
        self.read_at = SystemTime::now();
        let from = match self.contents.bookmark.take() {
            Some((bookmark, seen)) if ends_of(&self.path, bookmark).as_ref() == Some(&seen) => {
                bookmark
            }
            _ => {
                self.contents = ReadSoFar::default();
                Bookmark::default()
            }
        };
        let path = self.path.clone();
        let end = records::read(&path, from, unfinished, &mut |entry, bytes| {
            self.add(&path, entry);
            progress(bytes);
        })?;
        self.contents.bookmark = end.and_then(|end| Some((end, ends_of(&path, end)?)));
        Ok(())
    }

    /// Reads a batch's file of results, whose usage goes to the log's requests.
    pub fn read_results(&mut self, path: &Path) -> Result<(), Problem> {
        let known = self.contents.replies.len();
        records::read(
            path,
            Bookmark::default(),
            Unfinished::Report,
            &mut |entry, _| {
                if !matches!(entry.record, Ok(LogRecord::Exchange(_))) {
                    self.add(path, entry);
                }
            },
        )?;
        if self.contents.replies.len() == known {
            return Err(
                Problem::bad_file(path, None, "the file has no results of a batch")
                    .hint("to trace several logs as one, join them with `cat`"),
            );
        }
        Ok(())
    }

    /// Why there is nothing to trace, if the log has no request and no line is to blame.
    pub fn refusal(&self) -> Option<Problem> {
        let ReadSoFar {
            logged,
            problems,
            passed_over,
            replies,
            is_known,
            ..
        } = &self.contents;
        let refuse = |message: String| Problem::bad_file(&self.path, None, message);
        if !logged.is_empty() || (*is_known && !problems.is_empty()) {
            None
        } else if let Some(first) = problems.first() {
            let cause = first.message.trim_end_matches("; line skipped");
            let message = format!(
                "the file is in no format that cutline knows (line {}: {cause})",
                first.line.unwrap_or(1)
            );
            Some(refuse(message).hint(format!("it reads {}", records::known_formats())))
        } else if !passed_over.is_empty() {
            let has_unread = passed_over
                .keys()
                .any(|why| matches!(why, PassedOver::Unread(_) | PassedOver::NoPrompt));
            Some(refuse(format!(
                "the log has no request {}, only {}",
                if has_unread {
                    "that can be traced"
                } else {
                    "to a model"
                },
                passed_over_in_words(passed_over)
            )))
        } else if !replies.is_empty() {
            Some(
                refuse("the file has only results".to_owned())
                    .hint("name the file of requests first, and this one after it"),
            )
        } else {
            Some(
                refuse("the log is empty".to_owned())
                    .hint("`cutline record` writes one from a running app"),
            )
        }
    }

    /// Bills what has been read.
    pub fn bill(&self, counter: &mut Counter) -> Log {
        let contents = &self.contents;
        let mut memory = Memory::default();
        let exchange = |(step, (time, logged)): (usize, (f64, &Logged))| {
            let apart = logged.id.as_ref().and_then(|id| contents.replies.get(id));
            let reply = apart
                .filter(|_| logged.reply.usage.is_none())
                .unwrap_or(&logged.reply);
            let mut exchange = Exchange {
                step,
                time,
                ..logged.answered_by(reply)
            };
            memory.put_back(&mut exchange);
            let exchange = Arc::new(exchange);
            memory.remember(&exchange, reply.id.as_deref(), reply.items.as_ref());
            exchange
        };
        let in_order = in_order_sent(&contents.logged).into_iter();
        let exchanges = in_order.enumerate().map(exchange).collect();
        let mut lost = contents.lost.clone();
        if contents.logged.len() > 1 && contents.logged.iter().all(|logged| logged.time.is_none()) {
            lost.insert(Loss::Times);
        }
        lost.extend(memory.has_guessed.then_some(Loss::ReplyIds));
        let ledger = self.ledger_of(&exchanges, counter);
        let mut problems = contents.problems.clone();
        problems.extend(miscounts::problems(&self.path, &ledger));
        Log {
            ledger,
            start: start_of(&contents.logged),
            problems,
            passed_over: contents.passed_over.clone(),
            lost,
        }
    }

    /// Bills these of the log's exchanges, as if there were no others.
    pub fn ledger_of(&self, exchanges: &Vector<Arc<Exchange>>, counter: &mut Counter) -> Ledger {
        let models = self.contents.models.values();
        let models: HashMap<&str, _> = models.map(|model| (&*model.name, model)).collect();
        Biller::default().bill(exchanges, |name| models[name].clone(), counter)
    }

    fn add(&mut self, path: &Path, LogEntry { line, record }: LogEntry) {
        self.contents.is_known |= !matches!(record, Err(Unreadable::Unknown(_)));
        let added = match record {
            Ok(LogRecord::Exchange(exchange)) => self.add_exchange(line, *exchange),
            Ok(LogRecord::Reply { id, reply }) => {
                self.add_reply(id, reply);
                Ok(())
            }
            Ok(LogRecord::PassedOver(why)) => {
                *self.contents.passed_over.entry(why).or_default() += 1;
                Ok(())
            }
            Err(Unreadable::Unknown(cause) | Unreadable::Broken(cause)) => Err(cause),
        };
        if let Err(cause) = added {
            let message = format!("{cause}; line skipped");
            self.contents
                .problems
                .push(Problem::bad_file(path, Some(line), message));
        }
    }

    fn add_reply(&mut self, id: String, reply: ReplySummary) {
        let reply = LoggedReply::of(reply, &mut self.contents.pool);
        self.contents.replies.insert(id, reply);
    }

    fn add_exchange(&mut self, line: u32, exchange: RawExchange) -> Result<(), String> {
        if let (Some(id), Some(time)) = (&exchange.id, exchange.time)
            && !self.contents.runs.insert((id.clone(), time.to_bits()))
        {
            self.add_reply(id.clone(), exchange.reply);
            return Ok(());
        }
        let api = Api::of_body(&exchange.body).ok_or("the request has no messages")?;
        let mut read = api.read(&exchange.body)?;
        let model = self.model_of(&exchange, api, line);
        // A body for Bedrock or Vertex has a version in it, and they pass the block on.
        if model.vendor == Vendor::Anthropic && exchange.body.get("anthropic_version").is_none() {
            read.drop_attribution();
        }
        // Whether the earlier items are missing is known only once the whole log is in order.
        let continues = read.settings.continues.take();
        let is_partial = read.is_partial(|block| model.image_tokens(block).is_some());
        read.settings.continues = continues;
        let markers = count_markers(&read, &model)?;
        let markers_lost = exchange.lost.contains(&Loss::Markers)
            && model.cache == CacheKind::Markers
            && markers == 0;
        let lost = exchange
            .lost
            .iter()
            .filter(|loss| **loss != Loss::Markers || markers_lost);
        self.contents.lost.extend(lost);
        self.contents.logged.push(Logged {
            exchange: Exchange {
                line: Some(line),
                model: model.name.as_str().into(),
                is_partial,
                markers_lost,
                reply: exchange
                    .output_tokens
                    .map_or(Output::Unknown, Output::Tokens),
                request: Arc::new(self.contents.pool.share(read)),
                ..Exchange::default()
            },
            time: exchange.time,
            reply: LoggedReply::of(exchange.reply, &mut self.contents.pool),
            is_in_batch: exchange.is_in_batch,
            id: exchange.id,
        });
        Ok(())
    }

    fn model_of(&mut self, exchange: &RawExchange, api: &Api, line: u32) -> Arc<Model> {
        let ReadSoFar {
            models,
            unknown_models,
            problems,
            ..
        } = &mut self.contents;
        let found = models
            .entry(exchange.model_names())
            .or_insert_with_key(|names| {
                let names: Vec<String> = names.iter().map(|name| clip(name, 200)).collect();
                if let Some(model) = names.iter().find_map(|name| self.catalog.known(name)) {
                    return model.clone();
                }
                let family = self.catalog.guess(&names, api.vendor);
                let name = names.first().map_or(UNNAMED, String::as_str).to_owned();
                if unknown_models.insert(name.clone()) {
                    let message = format!(
                        "unknown model `{name}`: the rules of `{}` are used, with no price",
                        family.name
                    );
                    let problem =
                        Problem::new(Rule::UnknownModel, message).at(&self.path, Some(line));
                    problems.push(problem.hint("describe it under [models.NAME] in cutline.toml"));
                }
                Arc::new(Model {
                    name,
                    ..family.clone()
                })
            });
        found.clone()
    }
}

/// The markers that the model obeys. The error is for a request that its API would refuse.
fn count_markers(request: &Request, model: &Model) -> Result<usize, String> {
    let markers = request.elements().filter_map(|element| element.marker);
    let markers = markers.filter(|marker| model.obeys(*marker)).count();
    if model.cache == CacheKind::Markers && markers > MOST_MARKERS {
        return Err(format!(
            "the request has {markers} cache markers, and the API refuses more than {MOST_MARKERS}"
        ));
    }
    if request.elements().next().is_none() {
        return Err("the request has no messages".to_owned());
    }
    Ok(markers)
}

/// Each request with its seconds into the log. Exports often list the newest first, and a recorder logs a request when
/// it ends. A request without a time is taken to follow the one before it at once, so it never shows a false expiry.
fn in_order_sent(logged: &[Logged]) -> Vec<(f64, &Logged)> {
    let times: Vec<f64> = logged.iter().filter_map(|logged| logged.time).collect();
    let mut in_order: Vec<&Logged> = logged.iter().collect();
    // Turning the whole log round also orders the requests of one second.
    if times.first() > times.last() && times.is_sorted_by(|one, next| one >= next) {
        in_order.reverse();
    }
    let start = start_of(logged).unwrap_or(0.0);
    let first = in_order.iter().find_map(|logged| logged.time);
    let mut now = first.map_or(0.0, |first| first - start);
    let mut timed = Vec::with_capacity(logged.len());
    for logged in in_order {
        now = logged.time.map_or(now, |time| time - start);
        timed.push((now, logged));
    }
    timed.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    timed
}

fn start_of(logged: &[Logged]) -> Option<f64> {
    logged
        .iter()
        .filter_map(|logged| logged.time)
        .reduce(f64::min)
}

/// The first and the last bytes up to a bookmark. If they are still the same, the file has only grown, and has not been
/// emptied and written again.
fn ends_of(path: &Path, bookmark: Bookmark) -> Option<Vec<u8>> {
    // Opening a named pipe again would wait for a writer.
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    let length = bookmark.bytes.min(1 << 16);
    let mut bytes = vec![0; 2 * length as usize];
    let (first, last) = bytes.split_at_mut(length as usize);
    file.read_exact_at(first, 0).ok()?;
    file.read_exact_at(last, bookmark.bytes - length).ok()?;
    Some(bytes)
}

/// "3 that failed, 1 logged without the prompt"
pub fn passed_over_in_words(counts: &BTreeMap<PassedOver, usize>) -> String {
    let phrases = counts
        .iter()
        .map(|(why, count)| format!("{} {}", grouped(*count as u64), why.phrase()));
    phrases.collect::<Vec<_>>().join(", ")
}
