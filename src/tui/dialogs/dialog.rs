//! An open dialog, together with what its answer does to the state `S` of the screen.
//!
//! So the code that asks a question also says, in the same place, what each answer means.

use std::rc::Rc;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::edit_box::EditBox;
use super::entered::Entered;
use super::form::{Form, Refusal};
use super::picker::Picker;
use super::question::Question;

/// What happens next.
pub type Sequel<S> = Rc<dyn Fn(&mut S)>;

pub fn then<S>(next: impl Fn(&mut S) + 'static) -> Sequel<S> {
    Rc::new(next)
}

/// Takes what was typed into the dialog `D`, or says why it cannot.
type Submit<S, D, Why> = Box<dyn Fn(&mut S, &D) -> Result<(), Why>>;

/// Any of the dialogs, with what to do once it is answered.
pub enum Dialog<S> {
    Question(Question<Sequel<S>>),
    Picker(Picker<Sequel<S>>),
    Form(Form, Submit<S, Form, Refusal>),
    EditBox(EditBox, Submit<S, EditBox, String>),
}

impl<S> Dialog<S> {
    pub fn form(
        form: Form,
        submit: impl Fn(&mut S, &Form) -> Result<(), Refusal> + 'static,
    ) -> Self {
        Dialog::Form(form, Box::new(submit))
    }

    pub fn edit_box(
        boxes: EditBox,
        submit: impl Fn(&mut S, &EditBox) -> Result<(), String> + 'static,
    ) -> Self {
        Dialog::EditBox(boxes, Box::new(submit))
    }

    /// True while it stays open.
    pub fn input(&mut self, event: &Event, state: &mut S) -> bool {
        match self {
            Dialog::Question(question) => follow(question.input(event), state),
            Dialog::Picker(picker) => follow(picker.input(event), state),
            Dialog::Form(form, submit) => match form.input(event) {
                Entered::NotYet => true,
                Entered::Cancelled => false,
                Entered::Given(()) => submit(state, form).map_err(|why| form.refuse(why)).is_err(),
            },
            Dialog::EditBox(boxes, submit) => match boxes.input(event) {
                Entered::NotYet => true,
                Entered::Cancelled => false,
                Entered::Given(()) => submit(state, boxes)
                    .map_err(|why| boxes.refuse(why))
                    .is_err(),
            },
        }
    }

    /// Gives the place of the text cursor, if it has one.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        match self {
            Dialog::Picker(picker) => return picker.draw(buffer),
            Dialog::Form(form, _) => return form.draw(buffer),
            Dialog::Question(question) => question.draw(buffer),
            Dialog::EditBox(boxes, _) => boxes.draw(buffer),
        }
        None
    }
}

fn follow<S>(answer: Entered<Sequel<S>>, state: &mut S) -> bool {
    match answer {
        Entered::NotYet => return true,
        Entered::Cancelled => {}
        Entered::Given(next) => next(state),
    }
    false
}
