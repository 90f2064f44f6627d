//! Proves which text is the author's. What it cannot prove is taken to be the caller's.
//!
//! A host says which parts of a render are literals. What a class declares, such as its description or
//! its channel's note, comes as plain text and may be worked out from the call. A line of that counts
//! only if it is written out whole in the agent's code.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::agent::prompt::BUILT_IN_WORDING;
use crate::base::limits;
use crate::files::read::read_text;
use crate::timeline::{Description, Part, PieceKind, Span, Text, Timeline};

const CODE: [&str; 14] = [
    "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "rb", "erb", "py", "jinja", "j2", "stof",
];
const PROSE: [&str; 2] = ["md", "txt"];
const TAGS: [&str; 4] = ["rules", "protocols", "channel", "tools"];
/// What a literal or a comment starts or ends with.
const DELIMITERS: [&str; 9] = ["\n", "\"", "'", "`", "/*", "*/", "//", "# ", " @"];

pub struct Authored<'a> {
    agent: &'a Description,
    code: Code,
    /// The lines of cutline's wording and the project's.
    wording: HashSet<String>,
    /// The lines of the files that the knowledge page may have come from.
    pages: HashSet<String>,
}

/// The agent's code, without the marks and the wrapping that its comments and literals lose in a prompt.
#[derive(Default)]
struct Code {
    files: HashSet<PathBuf>,
    /// Each word has one space before it and one after.
    words: String,
    /// The spaces that stand for one of [`DELIMITERS`].
    edges: HashSet<usize>,
    lines_about_stages: Vec<String>,
}

impl<'a> Authored<'a> {
    pub fn of(timeline: &'a Timeline) -> Self {
        let own = &timeline.config.wording;
        let configured = [
            &own.rules,
            &own.protocols,
            &own.spoken,
            &own.web,
            &own.whatsapp,
        ];
        let mut wording: HashSet<_> = BUILT_IN_WORDING.into_iter().flat_map(lines_of).collect();
        wording.extend(
            configured
                .into_iter()
                .flatten()
                .flat_map(|text| lines_of(text)),
        );
        wording.extend(
            TAGS.iter()
                .flat_map(|tag| [format!("<{tag}>"), format!("</{tag}>")]),
        );

        let declared = timeline.agent.knowledge.as_ref();
        let page_files = of_kind(&timeline.files, &PROSE)
            .chain(declared.and_then(|page| page.path.as_ref()))
            .chain(&timeline.knowledge_file);
        let mut pages = HashSet::new();
        for file in page_files {
            pages.extend(lines_of(&contents(file)));
        }
        let mut code = Code::default();
        for file in of_kind(&timeline.files, &CODE) {
            code.add(file);
        }
        Authored {
            agent: &timeline.agent,
            code,
            wording,
            pages,
        }
    }

    /// The bytes of a block that are the author's, in order.
    pub fn in_block(&self, part: Part, block: &Text) -> Vec<Range<usize>> {
        let is_declared = matches!(part, Part::IDENTITY | Part::KNOWLEDGE | Part::TOOLS);
        if !is_declared || !block.spans.is_empty() {
            let is_authored = |span: &&Span| {
                span.kind == PieceKind::Literal
                    || (part == Part::TOOLS && self.is_of_a_tool(&block.text[span.range.clone()]))
            };
            let authored = block.spans.iter().filter(is_authored);
            let literals = authored.map(|span| span.range.clone()).collect();
            return match part {
                Part::Definitions => self.with_labels_of_tools(&block.text, literals),
                _ => literals,
            };
        }
        let mut ranges = Vec::new();
        let mut start = 0;
        for line in block.text.split_inclusive('\n') {
            let label = self.label_of_tool(part, line);
            let rest = line[label..].trim();
            let is_authored = self.wording.contains(rest)
                || (part == Part::KNOWLEDGE && self.pages.contains(rest))
                || self.code.has_whole(rest);
            ranges.push(start..start + if is_authored { line.len() } else { label });
            start += line.len();
        }
        ranges
    }

    /// An app's tool is named after its function, so its name is in no literal.
    fn with_labels_of_tools(
        &self,
        definitions: &str,
        mut ranges: Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        let mut start = 0;
        for line in definitions.split_inclusive('\n') {
            let label = start..start + self.label_of_tool(Part::Definitions, line);
            if !label.is_empty() {
                ranges.retain(|range| range.end <= label.start || label.end <= range.start);
                ranges.push(label);
            }
            start += line.len();
        }
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    /// A Stof agent lists its tools itself, and fills in what each declares.
    fn is_of_a_tool(&self, value: &str) -> bool {
        self.agent.tools.iter().any(|tool| {
            value == tool.name || (value == tool.description.trim() && self.code.has_whole(value))
        })
    }

    /// The length of the `- name:` that a line of the tools block, or of the definitions, starts with.
    fn label_of_tool(&self, part: Part, line: &str) -> usize {
        let lists_tools = matches!(part, Part::TOOLS | Part::Definitions);
        match line
            .strip_prefix("- ")
            .and_then(|rest| rest.split_once(':'))
        {
            Some((name, _)) if lists_tools && self.agent.tool(name).is_some() => {
                "- :".len() + name.len()
            }
            _ => 0,
        }
    }

    /// Code may name a field after its data, as `this[name] = …` does.
    pub fn is_field(&self, name: &str) -> bool {
        self.agent.fields.iter().any(|field| field.name == name)
            && self.code.words.contains(&spaced_words(name))
    }

    /// A step or a tool can put any text in `stage`.
    pub fn is_stage(&self, value: &str) -> bool {
        let is_written_in = |line: &String| {
            let mut words = line.split(|c: char| c.is_whitespace() || ",()[]".contains(c));
            line.contains(&format!("\"{value}\""))
                || line.contains(&format!("'{value}'"))
                || words.any(|word| word.strip_prefix(':') == Some(value))
        };
        let mut gates = self.agent.tools.iter().flat_map(|tool| &tool.stages);
        gates.any(|stage| stage == value) || self.code.lines_about_stages.iter().any(is_written_in)
    }

    pub fn is_code(&self, file: &Path) -> bool {
        self.code.files.contains(file)
    }
}

impl Code {
    fn add(&mut self, file: &Path) {
        self.files.insert(file.to_owned());
        let source = contents(file);
        let about_stages = source
            .lines()
            .filter(|line| line.to_lowercase().contains("stage"));
        self.lines_about_stages
            .extend(about_stages.map(str::to_owned));

        let source = format!("\n{source}\n")
            .replace("\\n", "\n")
            .replace("\\t", " ");
        let mut rest = source.as_str();
        while !rest.is_empty() {
            let (gap, after) =
                rest.split_at(rest.find(char::is_alphanumeric).unwrap_or(rest.len()));
            let is_apostrophe = gap == "'";
            if !is_apostrophe && DELIMITERS.iter().any(|mark| gap.contains(mark)) {
                self.edges.insert(self.words.len());
            }
            let length = after.find(|c: char| !c.is_alphanumeric());
            let (word, after) = after.split_at(length.unwrap_or(after.len()));
            self.words.extend([" ", word]);
            rest = after;
        }
    }

    /// Whether these words fill a literal, a comment or lines of one. A part of one is no proof, as a
    /// caller's name may well be in a sentence of the author's.
    fn has_whole(&self, line: &str) -> bool {
        if !line.contains(char::is_alphanumeric) {
            return line.is_ascii();
        }
        let wanted = spaced_words(line);
        self.words.match_indices(&wanted).any(|(start, _)| {
            self.edges.contains(&start) && self.edges.contains(&(start + wanted.len() - 1))
        })
    }
}

fn spaced_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

fn of_kind<'f>(files: &'f [PathBuf], kinds: &'f [&str]) -> impl Iterator<Item = &'f PathBuf> {
    let is_of_kind = |file: &&PathBuf| {
        file.extension()
            .is_some_and(|extension| kinds.iter().any(|kind| extension == *kind))
    };
    files.iter().filter(is_of_kind)
}

/// A file that cannot be read proves nothing.
fn contents(file: &Path) -> String {
    let text = file
        .is_file()
        .then(|| read_text(file, limits::KNOWLEDGE).ok());
    text.flatten().unwrap_or_default()
}

fn lines_of(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| line.trim().to_owned())
}
