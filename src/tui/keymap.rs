//! Keys become actions here. The footer, the help and the `:` list are drawn from the same table.
//!
//! A screen takes the rows that it has a use for, and may add keys of its own with [`Binding::own`].

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::script::Kind;

/// What a key asks a screen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyAction {
    Next,
    Previous,
    First,
    Last,
    Up,
    Down,
    PageUp,
    PageDown,
    FocusNext,
    FocusPrevious,
    Zoom,
    Choose,
    Back,
    Search,
    NextMatch,
    PreviousMatch,

    Talk,
    AskAgain,

    Add(Kind),
    AddAny,
    ScriptTool,
    Delete,
    MoveUp,
    MoveDown,
    Pin,
    Undo,
    Redo,
    Save,
    Fork,
    NewCall,

    Source,
    NextFile,
    PreviousFile,
    Coverage,

    Model,
    Layout,
    Warm,

    Open,
    Edit,
    EditCall,
    CopyPane,
    CopyPage,
    Rerun,
    Trust,
    Autoplay,
    Commands,
    Help,
    Suspend,
    Quit,

    /// The action of a [`Binding::own`], by its word.
    Own(&'static str),
}

/// A heading of the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Group {
    Move,
    #[strum(to_string = "Ask a real model")]
    Ask,
    #[strum(to_string = "Write the call")]
    Write,
    Look,
    Bill,
    Other,
}

/// An action with its keys, and the words for it in the footer and the help.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub action: KeyAction,
    /// The names of its keys, with spaces between them.
    pub keys: &'static str,
    /// For the footer.
    pub word: &'static str,
    /// For the help and the `:` list.
    pub meaning: &'static str,
    pub group: Group,
}

/// An action, its keys, its word and its meaning.
type KeyRow = (KeyAction, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const TABLE: [(Group, &[KeyRow]); 6] = {
    use KeyAction::*;
    [
        (Group::Move, &[
            (Next,               "→ Space", "step",        "next step"),
            (Previous,           "←",       "back",        "previous step"),
            (First,              "Home g",  "first",       "first step"),
            (Last,               "End G",   "last",        "last step"),
            (Up,                 "↑ k",     "up",          "up in the pane"),
            (Down,               "↓ j",     "down",        "down in the pane"),
            (PageUp,             "PgUp",    "page up",     "a page up"),
            (PageDown,           "PgDn",    "page down",   "a page down"),
            (FocusNext,          "Tab",     "pane",        "next pane"),
            (FocusPrevious,      "⇧Tab",    "pane",        "previous pane"),
            (Zoom,               "z",       "zoom",        "zoom the pane"),
            (Choose,             "Enter",   "edit",        "edit it, or go to it"),
            (Back,               "Esc",     "back",        "back out"),
            (Search,             "/",       "search",      "search prompt and steps"),
            (NextMatch,          "n",       "next",        "next match"),
            (PreviousMatch,      "N",       "previous",    "previous match"),
        ]),
        (Group::Ask, &[
            (Talk,               "i",       "talk",        "talk to the model"),
            (AskAgain,           "R",       "ask again",   "ask the model again here"),
        ]),
        (Group::Write, &[
            (Add(Kind::Caller),  "c",       "caller",      "add a caller's turn"),
            (Add(Kind::Agent),   "a",       "agent",       "add the agent's reply"),
            (Add(Kind::Tool),    "t",       "tool",        "add a tool call"),
            (Add(Kind::Recall),  "m",       "recall",      "add a recall from memory"),
            (Add(Kind::Channel), "h",       "channel",     "add a channel switch"),
            (Add(Kind::Set),     "s",       "set",         "add a change of state"),
            (AddAny,             "+",       "add a step",  "add any kind of step"),
            (ScriptTool,         "S",       "script it",   "script the tool's result"),
            (Delete,             "d Del",   "delete",      "delete the step"),
            (MoveUp,             "K",       "earlier",     "move the step up"),
            (MoveDown,           "J",       "later",       "move the step down"),
            (Pin,                "x",       "pin",         "pin outcome as expect"),
            (Undo,               "u",       "undo",        "undo"),
            (Redo,               "U ^R",    "redo",        "redo"),
            (Save,               "w ^S",    "save",        "save the call"),
            (Fork,               "f",       "fork",        "fork the call here"),
            (NewCall,            "F",       "new call",    "start a new call"),
        ]),
        (Group::Look, &[
            (Source,             "v",       "source",      "source beside the view"),
            (NextFile,           "]",       "file",        "next source file"),
            (PreviousFile,       "[",       "file",        "previous source file"),
            (Coverage,           "C",       "coverage",    "coverage in the gutter"),
        ]),
        (Group::Bill, &[
            (Model,              "M",       "model",       "choose the model"),
            (Layout,             "L",       "layout",      "choose the layout"),
            (Warm,               "W",       "warm",        "warm or cold start"),
        ]),
        (Group::Other, &[
            (Open,               "o",       "open",        "open an agent or a call"),
            (Edit,               "e",       "edit",        "edit this in $EDITOR"),
            (EditCall,           "E",       "edit call",   "edit the call in $EDITOR"),
            (CopyPane,           "y",       "copy",        "copy the block"),
            (CopyPage,           "Y",       "copy page",   "copy the page"),
            (Rerun,              "r",       "run",         "run hooks, tools again"),
            (Trust,              "T",       "allow",       "allow or stop tools"),
            (Autoplay,           "A",       "play",        "play by itself, or stop"),
            (Commands,           ":",       "commands",    "find a command by name"),
            (Help,               "?",       "help",        "help"),
            (Suspend,            "^Z",      "suspend",     "suspend"),
            (Quit,               "q ^C",    "quit",        "quit"),
        ]),
    ]
};

/// Every row of the table.
pub fn bindings() -> impl Iterator<Item = Binding> {
    TABLE.into_iter().flat_map(|(group, rows)| {
        rows.iter()
            .map(move |&(action, keys, word, meaning)| Binding {
                action,
                keys,
                word,
                meaning,
                group,
            })
    })
}

/// The keys that every screen has, and those that it wants beside them.
pub fn bindings_with(is_wanted: impl Fn(KeyAction) -> bool) -> Vec<Binding> {
    bindings()
        .filter(|binding| binding.action.is_universal() || is_wanted(binding.action))
        .collect()
}

pub fn action_of(event: KeyEvent, among: impl IntoIterator<Item = Binding>) -> Option<KeyAction> {
    let name = name_of(event)?;
    let found = among
        .into_iter()
        .find(|binding| binding.keys.split(' ').any(|key| key == name))?;
    Some(found.action)
}

/// Ctrl-C and Ctrl-Z work even where letters are text.
pub fn urgent_action_of(event: KeyEvent) -> Option<KeyAction> {
    match name_of(event)?.as_str() {
        "^C" => Some(KeyAction::Quit),
        "^Z" => Some(KeyAction::Suspend),
        _ => None,
    }
}

/// The key as the table spells it.
pub fn name_of(event: KeyEvent) -> Option<String> {
    let name = match event.code {
        KeyCode::Char(letter) if event.modifiers.contains(KeyModifiers::CONTROL) => {
            return Some(format!("^{}", letter.to_ascii_uppercase()));
        }
        _ if event.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Right => "→",
        KeyCode::Left => "←",
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::BackTab => "⇧Tab",
        // Crossterm has other names for these two on macOS.
        KeyCode::Enter => "Enter",
        KeyCode::Delete => "Del",
        code => return Some(code.to_string()),
    };
    Some(name.to_owned())
}

impl Binding {
    /// A key that only one screen or mode has. Its action is `KeyAction::Own(word)`.
    pub const fn own(keys: &'static str, word: &'static str, meaning: &'static str) -> Binding {
        Binding {
            action: KeyAction::Own(word),
            keys,
            word,
            meaning,
            group: Group::Look,
        }
    }

    pub fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

impl KeyAction {
    fn binding(self) -> Option<Binding> {
        bindings().find(|binding| binding.action == self)
    }

    /// The name of its first key in the table.
    pub fn key(self) -> &'static str {
        self.binding().map_or("", |binding| binding.first_key())
    }

    pub fn word(self) -> &'static str {
        self.binding().map_or("", |binding| binding.word)
    }

    fn is_universal(self) -> bool {
        use KeyAction::*;
        matches!(
            self,
            Next | Previous | First | Last | Commands | Help | Suspend | Quit
        )
    }

    /// How far it moves in a pane, if it does.
    pub fn rows(self, page: isize) -> Option<isize> {
        match self {
            KeyAction::Up => Some(-1),
            KeyAction::Down => Some(1),
            KeyAction::PageUp => Some(-page),
            KeyAction::PageDown => Some(page),
            _ => None,
        }
    }

    /// Where it takes a cursor that can go from 0 to `last`, if it is a step.
    pub fn step_from(self, cursor: usize, last: usize) -> Option<usize> {
        match self {
            KeyAction::Next => Some(last.min(cursor + 1)),
            KeyAction::Previous => Some(cursor.min(last).saturating_sub(1)),
            KeyAction::First => Some(0),
            KeyAction::Last => Some(last),
            _ => None,
        }
    }
}
