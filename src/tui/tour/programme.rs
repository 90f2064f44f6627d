//! Which slides a call gets, and in which order.

use std::sync::Arc;

use super::billed_call::BilledCall;
use super::lessons::{self, Lesson};
use super::month::Month;
use super::race::Race;
use crate::billing::{Counter, Ledger, Model, Volume};
use crate::review::Review;
use crate::simulate::{Simulation, bill_again};
use crate::timeline::Timeline;
use crate::tui::scene::Scene;
use crate::tui::shell::Screen;

/// The call that a tour is about. It has been played, and the tour only bills it again, so no hook or tool runs twice.
pub struct TourSetup {
    pub timeline: Arc<Timeline>,
    pub ledger: Ledger,
    pub review: Review,
    pub volume: Volume,
    /// The calls whose mean the month is worked out from. With none, it is from the tour's own.
    pub traffic: Vec<Arc<Timeline>>,
    /// A model with a high minimum, to show a prompt that is too short where the call's own model cannot.
    pub model_for_too_short: Option<Arc<Model>>,
}

/// One slide of the tour, by its kind.
pub enum TourStop {
    /// The scene is the tour's call, perhaps on another model.
    Lesson(Lesson, Arc<Scene>),
    /// The real workbench, open on the same call.
    Workbench(Box<dyn Screen>),
    Race(Box<Race>),
    Month(Month),
}

impl TourSetup {
    pub(super) fn scene(&self, ledger: &Ledger) -> Arc<Scene> {
        Arc::new(Scene::new(Simulation {
            timeline: self.timeline.clone(),
            ledger: Some(ledger.clone()),
            review: self.review.clone(),
            outcomes: Default::default(),
        }))
    }

    pub(super) fn stops(&self, scene: &Arc<Scene>, counter: &mut Counter) -> Vec<TourStop> {
        let call = BilledCall {
            scene,
            ledger: &self.ledger,
        };
        let mut stops = Vec::new();
        for lesson in lessons::shown_by(call) {
            stops.push(TourStop::Lesson(lesson, scene.clone()));
        }
        // The rest compares layouts, and an app has none.
        if self.timeline.is_captured() {
            return stops;
        }
        stops.extend(self.too_short_on_another_model(counter));
        stops.extend(Race::of(call, counter).map(Box::new).map(TourStop::Race));
        stops.push(TourStop::Month(Month::of(
            call,
            &self.traffic,
            self.volume,
            counter,
        )));
        stops
    }

    /// It shows the last request, as it follows the other lessons.
    fn too_short_on_another_model(&self, counter: &mut Counter) -> Option<TourStop> {
        let model = self.model_for_too_short.as_ref()?;
        let ledger = bill_again(
            &self.timeline,
            model,
            self.ledger.layout?,
            self.ledger.warm,
            counter,
        );
        let scene = self.scene(&ledger);
        let call = BilledCall {
            scene: &scene,
            ledger: &ledger,
        };
        let step = *scene.requests.last()?;
        if !call.is_too_short(step) {
            return None;
        }
        let mut lesson = lessons::too_short_at(call, step);
        lesson
            .caption
            .insert_str(0, "The same call on another model. ");
        Some(TourStop::Lesson(lesson, scene))
    }
}
