//! Whether a call passes more or less often than before, or the runs are too few to tell.

use serde::Serialize;

use super::{Run, RunOutcome};

/// Of the differences that are called real, at most about this share is expected to be chance.
const SIGNIFICANCE: f64 = 0.05;
/// Sums of logarithms differ in their last digits where two chances are equal.
const ROUNDING: f64 = 1e-9;

/// What the runs of one call on one agent came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Passes {
    pub passed: usize,
    /// The runs that came to an end. A budget or a fault may have left others out.
    pub runs: usize,
    /// Those that neither passed nor failed, as the judge gave no verdict.
    pub not_judged: usize,
}

/// What two sides' runs show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shift {
    Worse,
    Better,
    /// The shares differ, by no more than chance would make them.
    CouldBeChance,
    /// A side has no run with a verdict.
    NotCompared,
    NoneSeen,
}

/// A shift, with the chance of one as large if nothing had changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TestedShift {
    pub shift: Shift,
    pub p: Option<f64>,
}

impl Passes {
    pub fn of(runs: &[Run]) -> Passes {
        let count = |outcome| runs.iter().filter(|run| run.outcome() == outcome).count();
        Passes {
            passed: count(RunOutcome::Passed),
            runs: runs.len(),
            not_judged: count(RunOutcome::NotChecked),
        }
    }

    pub fn judged(self) -> usize {
        self.runs - self.not_judged
    }
}

/// Each call's passes are given as before and after.
///
/// One call in twenty would differ by chance, so the calls are tested together, by Benjamini and Hochberg's procedure.
/// Calls that could not have shown a difference, such as those that always pass, do not count against the others.
pub fn shifts(calls: &[[Passes; 2]]) -> Vec<TestedShift> {
    let tests: Vec<_> = calls.iter().map(|sides| Test::of(*sides)).collect();
    let telling = tests.iter().flatten();
    let telling = telling.filter(|test| test.least_p <= SIGNIFICANCE + ROUNDING);
    let mut chances: Vec<f64> = telling.map(|test| test.p).collect();
    chances.sort_by(f64::total_cmp);
    let bound = |rank: usize| SIGNIFICANCE * (rank + 1) as f64 / chances.len() as f64 + ROUNDING;
    let last_real = (0..chances.len()).rfind(|rank| chances[*rank] <= bound(*rank));
    let is_real = |test: &Test| last_real.is_some_and(|rank| test.p <= chances[rank]);
    let tested = |test: &Option<Test>| TestedShift {
        shift: match test {
            None => Shift::NotCompared,
            Some(test) if test.seen == Shift::NoneSeen || is_real(test) => test.seen,
            Some(_) => Shift::CouldBeChance,
        },
        p: test.as_ref().map(|test| test.p),
    };
    tests.iter().map(tested).collect()
}

/// Fisher's exact test of one call, with both tails.
struct Test {
    seen: Shift,
    p: f64,
    /// The least that `p` could have been, with as many passes in all.
    least_p: f64,
}

impl Test {
    fn of([before, after]: [Passes; 2]) -> Option<Test> {
        if before.judged() == 0 || after.judged() == 0 {
            return None;
        }
        let (seen, low, high) =
            match (after.passed * before.judged()).cmp(&(before.passed * after.judged())) {
                std::cmp::Ordering::Less => (Shift::Worse, after, before),
                std::cmp::Ordering::Equal => (Shift::NoneSeen, before, after),
                std::cmp::Ordering::Greater => (Shift::Better, before, after),
            };
        // A run with no verdict counts against the difference, so that no verdict on it could undo the result.
        let low_passes = low.passed + low.not_judged;
        let chances = chances_of_passes(low.runs, high.runs, low_passes + high.passed);
        let p_of = |own: f64| {
            let as_rare = chances.iter().filter(|one| **one <= own * (1.0 + ROUNDING));
            as_rare.sum::<f64>().min(1.0)
        };
        let stands = low_passes * high.runs < high.passed * low.runs;
        let fewest = (low_passes + high.passed).saturating_sub(high.runs);
        Some(Test {
            seen,
            p: if stands {
                p_of(chances[low_passes - fewest])
            } else {
                1.0
            },
            least_p: p_of(chances.iter().copied().fold(1.0, f64::min)),
        })
    }
}

/// If the passes fell among all runs at random, the chance of each number of them that `own` can have, from the fewest.
fn chances_of_passes(own: usize, other: usize, passes: usize) -> Vec<f64> {
    let mut ln_factorials = vec![0.0];
    for number in 1..=own + other {
        ln_factorials.push(ln_factorials[number - 1] + (number as f64).ln());
    }
    let ln_ways = |of: usize, taken: usize| {
        ln_factorials[of] - ln_factorials[taken] - ln_factorials[of - taken]
    };
    let chance = |mine: usize| {
        (ln_ways(own, mine) + ln_ways(other, passes - mine) - ln_ways(own + other, passes)).exp()
    };
    (passes.saturating_sub(other)..=passes.min(own))
        .map(chance)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(before: usize, after: usize, runs: usize) -> [Passes; 2] {
        [before, after].map(|passed| Passes {
            passed,
            runs,
            not_judged: 0,
        })
    }

    fn all(calls: &[[Passes; 2]]) -> Vec<Shift> {
        shifts(calls).iter().map(|tested| tested.shift).collect()
    }

    #[test]
    fn the_chances_are_those_that_counting_gives() {
        let mut uneven = call(1, 11, 10);
        uneven[1].runs = 14;
        for (sides, p) in [
            (call(0, 1, 1), 1.0),
            (call(0, 3, 3), 2.0 / 20.0),
            (call(4, 0, 4), 2.0 / 70.0),
            (call(1, 3, 4), 34.0 / 70.0),
            (call(1, 5, 5), 10.0 / 210.0),
            (call(2, 2, 5), 1.0),
            (uneven, 7462.0 / 2_704_156.0),
        ] {
            let found = shifts(&[sides])[0].p.unwrap();
            assert!((found - p).abs() < 1e-9, "{sides:?}: {found}");
        }
    }

    #[test]
    fn three_runs_show_nothing_and_four_can() {
        assert_eq!(all(&[call(0, 3, 3)]), [Shift::CouldBeChance]);
        assert_eq!(all(&[call(0, 4, 4)]), [Shift::Better]);
        assert_eq!(all(&[call(4, 0, 4)]), [Shift::Worse]);
        assert_eq!(all(&[call(4, 4, 4)]), [Shift::NoneSeen]);
        assert_eq!(all(&[call(0, 0, 0)]), [Shift::NotCompared]);
        assert_eq!(all(&[call(1000, 900, 1000)]), [Shift::Worse]);
    }

    #[test]
    fn unsteady_calls_raise_the_bar_and_steady_ones_do_not() {
        let beside = |other| all(&[vec![call(5, 1, 5)], vec![other; 20]].concat())[0];
        assert_eq!(beside(call(5, 5, 5)), Shift::Worse);
        assert_eq!(beside(call(2, 3, 5)), Shift::CouldBeChance);
        assert_eq!(all(&[call(5, 0, 5); 20]), [Shift::Worse; 20]);
    }

    #[test]
    fn runs_with_no_verdict_make_no_difference_real() {
        let mut sides = call(8, 0, 8);
        sides[1].not_judged = 4;
        assert_eq!(all(&[sides]), [Shift::CouldBeChance]);
        sides[1].not_judged = 8;
        assert_eq!(all(&[sides]), [Shift::NotCompared]);
    }
}
