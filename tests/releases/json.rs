//! Whether a command's JSON still means what it meant in a release.

use serde_json::{Value, json};

/// Written for people, so only their presence is promised.
const SENTENCES: [&str; 6] = ["message", "hint", "sentence", "remedy", "before", "after"];
/// What a remedy is predicted to be worth.
const SAVINGS: [&str; 4] = [
    "saving",
    "saving_with_others",
    "saving_together",
    "tokens_saved",
];
const TOKENS: [&str; 4] = ["total", "read", "written", "fresh"];
const DOLLARS: [&str; 3] = ["cost", "cost_uncached", "cost_per_1000"];
/// The share of a request by which a corrected count may move a predicted figure.
const TOLERANCE: f64 = 0.1;

/// Figures that a release got wrong, and that CHANGELOG.md says were corrected. A warm call used to lose its static
/// region at a pause or a new channel. It may now read more and cost less, and never the other way.
fn is_a_correction(path: &str, key: &str, then: &Value, now: &Value) -> bool {
    let (then, now) = (number(then), number(now));
    path.contains("/warm/")
        && match key {
            "read" => now > then,
            "written" | "cost" | "cost_per_1000" | "cost_all" | "cost_all_per_1000" => now < then,
            _ => false,
        }
}

/// `models` is the `[models]` table of the project's settings.
pub fn broken_promises(then: &Value, now: &Value, models: &toml::Value) -> Vec<String> {
    let model = now["model"]
        .as_str()
        .or(now["requests"][0]["model"].as_str());
    let mut comparison = Comparison {
        prices: model
            .and_then(|model| models.get(model))
            .filter(|model| model.get("input").is_some()),
        broken: Vec::new(),
    };
    comparison.compare("", then, now);
    comparison.broken
}

struct Comparison<'m> {
    prices: Option<&'m toml::Value>,
    broken: Vec<String>,
}

impl Comparison<'_> {
    fn compare(&mut self, path: &str, then: &Value, now: &Value) {
        match (then, now) {
            (Value::Object(_), Value::Object(_)) => self.compare_fields(path, then, now),
            (Value::Array(old), Value::Array(new)) if path.ends_with("/problems") => {
                self.find_each(path, old, new, &["rule", "line"]);
            }
            // A remedy that does not pay is no longer listed.
            (Value::Array(old), Value::Array(new)) if path.ends_with("/findings") => {
                let pays = |old: &&Value| {
                    number(&old["saving"]) > 0.0 || old["saving_with_others"].is_number()
                };
                let paying = Vec::from_iter(old.iter().filter(pays).cloned());
                self.find_each(path, &paying, new, &["kind", "where"]);
            }
            (Value::Array(old), Value::Array(new)) if path.ends_with("/layouts") => {
                self.find_each(path, old, new, &["layout"]);
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    self.compare(&format!("{path}/{index}"), old, new);
                }
            }
            _ => self.require(then == now, path, then, now),
        }
    }

    fn compare_fields(&mut self, path: &str, then: &Value, now: &Value) {
        // Recorded usage has no `fresh`, and must be exact.
        let is_a_prediction = then.get("fresh").is_some();
        if is_a_prediction {
            self.check_sums(path, now);
        }
        for (key, old) in then.as_object().unwrap() {
            let path = format!("{path}/{key}");
            let Some(new) = now.get(key) else {
                self.broken.push(format!("{path} is gone"));
                continue;
            };
            let has_moved =
                then["rule"] == "below-minimum" && ["file", "line"].contains(&key.as_str());
            if has_moved || is_a_correction(&path, key, old, new) {
                continue;
            }
            if SENTENCES.contains(&key.as_str()) {
                self.require(
                    new.is_string() || (old.is_null() && new.is_null()),
                    &path,
                    old,
                    new,
                );
            } else if is_a_prediction && old.is_number() && TOKENS.contains(&key.as_str()) {
                // That nothing was read is a verdict, not a count.
                let is_same_verdict = key != "read" || (*old == 0) == (*new == 0);
                let is_near = is_near(old, new, number(&then["total"]));
                self.require(new.is_u64() && is_near && is_same_verdict, &path, old, new);
            } else if is_a_prediction && old.is_number() && DOLLARS.contains(&key.as_str()) {
                let whole = number(old).max(number(&then["cost_uncached"]));
                self.require(is_near(old, new, whole * 1.5), &path, old, new);
            } else if old.is_number() && SAVINGS.contains(&key.as_str()) {
                self.require(is_near(old, new, number(old).abs()), &path, old, new);
            } else {
                self.compare(&path, old, new);
            }
        }
    }

    /// The parts make the total, and the dollars follow from them at the model's prices.
    fn check_sums(&mut self, path: &str, bill: &Value) {
        let [total, read, written, fresh] = TOKENS.map(|key| number(&bill[key]));
        let mut sums = vec![("total", read + written + fresh)];
        if let Some(prices) = self.prices {
            let price = |name: &str| prices[name].as_float().unwrap() / 1e6;
            let cost = read * price("read") + written * price("write") + fresh * price("input");
            sums.extend([("cost", cost), ("cost_uncached", total * price("input"))]);
            if bill.get("cost_per_1000").is_some() {
                sums.push(("cost_per_1000", cost * 1000.0));
            }
        }
        for (key, sum) in sums {
            let adds_up = (number(&bill[key]) - sum).abs() < 1e-9;
            if !adds_up {
                self.broken.push(format!(
                    "{path}/{key} is {}, but its parts make {sum}",
                    bill[key]
                ));
            }
        }
    }

    /// For a list that may grow. Its entries are told apart by these keys.
    fn find_each(&mut self, path: &str, then: &[Value], now: &[Value], keys: &[&str]) {
        for old in then {
            // This note has moved from the view to the knowledge page.
            let keys = if old["rule"] == "below-minimum" {
                &keys[..1]
            } else {
                keys
            };
            match now
                .iter()
                .find(|new| keys.iter().all(|key| old[key] == new[key]))
            {
                Some(new) => self.compare(&format!("{path}/{}", old[keys[0]]), old, new),
                None => self.broken.push(format!("{path} has lost {old}")),
            }
        }
    }

    fn require(&mut self, holds: bool, path: &str, then: &Value, now: &Value) {
        if !holds {
            self.broken.push(format!("{path} was {then}, and is {now}"));
        }
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn is_near(then: &Value, now: &Value, whole: f64) -> bool {
    (number(then) - number(now)).abs() <= whole * TOLERANCE
}

#[test]
fn the_comparison_allows_growth_and_nothing_else() {
    let models = toml::from_str("m = { input = 2.0, read = 1.0, write = 4.0 }").unwrap();
    let output = |read: u32, fresh: u32, cost: f64| {
        let total = read + fresh;
        let request = json!({"total": total, "read": read, "written": 0, "fresh": fresh, "cost": cost,
                             "cost_uncached": f64::from(total) * 2e-6});
        json!({"model": "m", "resent": ["view"], "problems": [{"rule": "a", "message": "Old."}], "request": request})
    };
    let then = output(80, 20, 120e-6);
    let is_kept = |now: &Value| broken_promises(&then, now, &models).is_empty();
    let with = |key: &str, value: Value| {
        let mut now = then.clone();
        now[key] = value;
        now
    };
    assert!(is_kept(&with("added", json!(1))));
    assert!(is_kept(&with(
        "problems",
        json!([{"rule": "b"}, {"rule": "a", "message": "New."}])
    )));
    assert!(is_kept(&output(82, 20, 122e-6)));

    assert!(!is_kept(&with("resent", json!(["tools", "view"]))));
    assert!(!is_kept(&with("problems", json!([]))));
    assert!(!is_kept(&output(60, 40, 140e-6)), "too far off");
    assert!(
        !is_kept(&output(80, 20, 121e-6)),
        "not at the model's prices"
    );
}
