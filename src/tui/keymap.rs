//! Keys become actions here. The footer and the help are drawn from the same table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::script::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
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

    Add(Kind),
    AddAny,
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
    Channels,
    Body,
    Problems,
    Log,
    Chart,
    Present,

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
    Help,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Code(KeyCode),
    Control(char),
}

pub struct Binding {
    pub action: Action,
    keys: &'static [Key],
    /// For the footer.
    pub word: &'static str,
    /// For the help.
    pub meaning: &'static str,
}

macro_rules! keys {
    (@one ctrl $letter:literal) => { Key::Control($letter) };
    (@one $letter:literal) => { Key::Code(KeyCode::Char($letter)) };
    (@one $code:ident) => { Key::Code(KeyCode::$code) };
    ($($action:expr, $([$($key:tt)+])+, $word:literal, $meaning:literal;)+) => {
        &[$(Binding { action: $action, keys: &[$(keys!(@one $($key)+)),+], word: $word, meaning: $meaning }),+]
    };
}

pub const GROUPS: [(&str, &[Binding]); 5] = {
    use Action::*;
    [
        (
            "Move",
            keys! {
                Next, [Right] [' '], "step", "next step";
                Previous, [Left], "back", "previous step";
                First, [Home] ['g'], "first", "first step";
                Last, [End] ['G'], "last", "last step";
                Up, [Up] ['k'], "up", "up in the pane";
                Down, [Down] ['j'], "down", "down in the pane";
                PageUp, [PageUp], "page up", "a page up";
                PageDown, [PageDown], "page down", "a page down";
                FocusNext, [Tab], "pane", "next pane";
                FocusPrevious, [BackTab], "pane", "previous pane";
                Zoom, ['z'], "zoom", "zoom the pane";
                Choose, [Enter], "edit", "edit it, or go to it";
                Back, [Esc], "back", "back out";
                Search, ['/'], "search", "search prompt and steps";
                NextMatch, ['n'], "next", "next match";
                PreviousMatch, ['N'], "previous", "previous match";
            },
        ),
        (
            "Write the call",
            keys! {
                Add(Kind::Caller), ['c'], "caller", "add a caller's turn";
                Add(Kind::Agent), ['a'], "agent", "add the agent's reply";
                Add(Kind::Tool), ['t'], "tool", "add a tool call";
                Add(Kind::Recall), ['m'], "recall", "add a recall";
                Add(Kind::Channel), ['h'], "channel", "add a channel switch";
                Add(Kind::Set), ['s'], "set", "add a change of state";
                AddAny, ['+'], "more", "add any kind of step";
                Delete, ['d'] [Delete], "delete", "delete the step";
                MoveUp, ['K'], "earlier", "move the step up";
                MoveDown, ['J'], "later", "move the step down";
                Pin, ['x'], "pin", "pin outcome as expect";
                Undo, ['u'], "undo", "undo";
                Redo, ['U'] [ctrl 'r'], "redo", "redo";
                Save, ['w'] [ctrl 's'], "save", "save the call";
                Fork, ['f'], "fork", "fork the call here";
                NewCall, ['F'], "new call", "start a new call";
            },
        ),
        (
            "Look",
            keys! {
                Source, ['v'], "source", "source beside the view";
                NextFile, [']'], "file", "next source file";
                PreviousFile, ['['], "file", "previous source file";
                Coverage, ['C'], "coverage", "coverage in the gutter";
                Channels, ['H'], "channels", "every channel at once";
                Body, ['b'], "body", "the request's body";
                Problems, ['!'], "problems", "problems";
                Log, ['l'], "log", "the agent's log";
                Chart, ['$'], "chart", "the call's chart";
                Present, ['p'], "present", "presenter mode";
            },
        ),
        (
            "Bill",
            keys! {
                Model, ['M'], "model", "choose the model";
                Layout, ['L'], "layout", "choose the layout";
                Warm, ['W'], "warm", "warm or cold start";
            },
        ),
        (
            "Other",
            keys! {
                Open, ['o'], "open", "open an agent or a call";
                Edit, ['e'], "edit", "open $EDITOR here";
                EditCall, ['E'], "edit call", "the call in $EDITOR";
                CopyPane, ['y'], "copy", "copy the block";
                CopyPage, ['Y'], "copy page", "copy the page";
                Rerun, ['r'], "run", "run hooks, tools again";
                Trust, ['T'], "allow", "allow or stop tools";
                Autoplay, ['A'], "play", "play by itself, or stop";
                Help, ['?'], "help", "this help";
                Suspend, [ctrl 'z'], "suspend", "suspend";
                Quit, ['q'] [ctrl 'c'], "quit", "quit";
            },
        ),
    ]
};

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub fn action_of(event: KeyEvent) -> Option<Action> {
    let key = match event.code {
        KeyCode::Char(letter) if event.modifiers.contains(KeyModifiers::CONTROL) => {
            Key::Control(letter)
        }
        _ if event.modifiers.contains(KeyModifiers::ALT) => return None,
        code => Key::Code(code),
    };
    bindings()
        .find(|binding| binding.keys.contains(&key))
        .map(|binding| binding.action)
}

/// Ctrl-C and Ctrl-Z work even where letters are text.
pub fn urgent_action_of(event: KeyEvent) -> Option<Action> {
    action_of(event).filter(|action| {
        matches!(action, Action::Quit | Action::Suspend) && event.modifiers == KeyModifiers::CONTROL
    })
}

impl Action {
    /// The name of its first key.
    pub fn key(self) -> String {
        bindings()
            .find(|binding| binding.action == self)
            .map(|binding| binding.keys[0].name())
            .unwrap_or_default()
    }

    /// Every screen has it.
    pub fn is_universal(self) -> bool {
        self.step_from(0, 0).is_some()
            || matches!(self, Action::Help | Action::Suspend | Action::Quit)
    }

    /// How far it moves in a pane, if it does.
    pub fn rows(self, page: isize) -> Option<isize> {
        match self {
            Action::Up => Some(-1),
            Action::Down => Some(1),
            Action::PageUp => Some(-page),
            Action::PageDown => Some(page),
            _ => None,
        }
    }

    /// Where it takes a cursor that can go from 0 to `last`, if it is a step.
    pub fn step_from(self, cursor: usize, last: usize) -> Option<usize> {
        match self {
            Action::Next => Some(last.min(cursor + 1)),
            Action::Previous => Some(cursor.min(last).saturating_sub(1)),
            Action::First => Some(0),
            Action::Last => Some(last),
            _ => None,
        }
    }

    pub fn word(self) -> &'static str {
        bindings()
            .find(|binding| binding.action == self)
            .map_or("", |binding| binding.word)
    }
}

impl Binding {
    pub fn key_names(&self) -> String {
        self.keys
            .iter()
            .map(|key| key.name())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl Key {
    fn name(self) -> String {
        let name = match self {
            Key::Control(letter) => return format!("^{}", letter.to_ascii_uppercase()),
            Key::Code(KeyCode::Right) => "→",
            Key::Code(KeyCode::Left) => "←",
            Key::Code(KeyCode::Up) => "↑",
            Key::Code(KeyCode::Down) => "↓",
            Key::Code(KeyCode::PageUp) => "PgUp",
            Key::Code(KeyCode::PageDown) => "PgDn",
            Key::Code(KeyCode::BackTab) => "⇧Tab",
            Key::Code(KeyCode::Enter) => "Enter",
            Key::Code(KeyCode::Delete) => "Del",
            Key::Code(code) => return code.to_string(),
        };
        name.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        let keys: Vec<_> = bindings().flat_map(|binding| binding.keys).collect();
        for (index, key) in keys.iter().enumerate() {
            assert!(!keys[..index].contains(key), "{key:?}");
        }
    }

    #[test]
    fn the_manual_lists_every_key() {
        let manual = include_str!("../../docs/workbench.md");
        for key in bindings().flat_map(|binding| binding.keys) {
            assert!(manual.contains(&format!("`{}`", key.name())), "{key:?}");
        }
    }
}
