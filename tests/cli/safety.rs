//! What may run, and what may leave. Here each hook and tool adds a letter to a file.

mod answers;
mod bounds;
mod network;

use serde_json::{Value, json};

use crate::support::{NONE, Project};

fn ruby() -> Project {
    let members = r##"state :n, 0
def mark(letter) = File.write("ran.txt", letter, mode: "a")
def on_call(_call) = mark("c")
def on_end(_call) = mark("e")
tool doc: "Looks."
def look = (self.n += 1) && mark("l")
tool doc: "Books.", confirm: "Booked."
def book = mark("b")
tool doc: "Prints."
def shout = [puts("one"), STDERR.puts("two"), STDOUT.flush, system("echo three"), STDOUT.syswrite("{four\n")].size
tool doc: "Quits."
def quit = exit!(3)
tool doc: "Dies."
def die = Process.kill("KILL", Process.pid)
tool doc: "Hangs."
def hang = sleep"##;
    Project::ruby(members, "<%= n %>")
}

fn python() -> Project {
    let members = r#"n: int = 0
def _mark(self, letter): open('ran.txt', 'a').write(letter)
def on_call(self, call): self._mark('c')
def on_end(self, call): self._mark('e')
@tool()
def look(self): 'Looks.'; self.n += 1; self._mark('l')
@tool(confirm='Booked.')
def book(self): 'Books.'; self._mark('b')
@tool()
def shout(self): 'Prints.'; print('one'); print('two', file=sys.stderr); os.system('echo three'); os.write(1, b'{four\n')
@tool()
def quit(self): 'Quits.'; os._exit(3)
@tool()
def die(self): 'Dies.'; os.kill(os.getpid(), 9)
@tool()
def hang(self): 'Hangs.'; os.read(os.pipe()[0], 1)"#;
    Project::python(members, "{{ n }}")
}

fn take_marks(project: &Project) -> String {
    let marks = project.read("desk/ran.txt").unwrap_or_default();
    project.write("desk/ran.txt", "");
    marks
}

/// Gives the agent in `desk/` a call and a commit, and lists the commands that then load it.
fn every_command(project: &Project) -> [&'static [&'static str]; 7] {
    project.write("desk/calls/c.json", r#"{"steps": [{"caller": "Hi"}]}"#);
    crate::git::commit_all(&project.path(""));
    [
        &["prompt", "desk", "--call", "c"],
        &["run", "desk", "c"],
        &["check"],
        &["compare", "desk", "c"],
        &["diff"],
        &["explore", "desk"],
        &["report", "desk", "c", "-o", "page.html"],
    ]
}

fn tools(names: &[&str]) -> Value {
    names.iter().map(|name| json!({ "tool": name })).collect()
}

fn code_runs_once_for_each_call_or_not_at_all(project: &Project) {
    project.write(
        "desk/calls/a.json",
        r#"{"steps": [{"tool": "look"}, {"channel": "web"}, {"hangup": true}]}"#,
    );
    for command in [
        &["run", ".", "a"][..],
        &["compare", ".", "a"],
        &["check"],
        &["prompt", ".", "--call", "a"],
    ] {
        project.run(command).exits(0);
        assert_eq!(take_marks(project), "cle", "{command:?}");
        project.run(&[command, &["--no-run"]].concat()).exits(0);
        assert_eq!(take_marks(project), "", "{command:?}");
    }
    project.prompt(&["--state", "a"]).exits(0);
    project
        .run(&["run", ".", "a", "--model", "no-such-model"])
        .exits(2);
    assert_eq!(take_marks(project), "");
    project
        .write(
            "desk/calls/b.json",
            project.read("desk/calls/a.json").unwrap(),
        )
        .run(&["check"])
        .exits(0);
    assert_eq!(take_marks(project), "clecle");
}

fn wrong_usage_is_refused_before_any_tool_runs(project: &Project) {
    project.write("desk/calls/a.json", r#"{"steps": [{"tool": "look"}]}"#);
    project.write("desk/knowledge.md", "Open daily.");
    project
        .run(&["run", ".", "a", "--request", "99"])
        .is_refused(&["no request belongs to step 99"]);
    let view = project
        .path("desk/views")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    for own_file in [
        view.to_str().unwrap(),
        "desk/knowledge.md",
        "desk/calls/a.json",
    ] {
        project
            .run(&["report", ".", "a", "-o", own_file])
            .is_refused(&["not written over"]);
    }
    assert_eq!(take_marks(project), "");
}

fn a_confirm_tool_runs_only_when_its_step_says_so(project: &Project) {
    let held = project.play(tools(&["book"]));
    assert_eq!(
        held.exits(1)
            .says(&["\"run\": true", "\"result\""])
            .problems(),
        ["1 error tool-held call.json:1"]
    );
    assert_eq!(
        project
            .play(json!([{"tool": "book", "result": "Done.", "run": true}]))
            .problems(),
        NONE
    );
    let golden = project.play(json!({"turns": [{"say": "Book it", "then": [{"tool": "book"}]}]}));
    assert_eq!(golden.exits(0).problems(), ["2 note skipped call.json:1"]);
    assert_eq!(take_marks(project), "ccc");
    assert_eq!(
        project
            .play(json!([{"tool": "book", "run": true}]))
            .problems(),
        NONE
    );
    assert_eq!(take_marks(project), "cb");
}

fn prints_stay_out_of_the_result(project: &Project) {
    let ran = project.play(tools(&["shout"]));
    assert_eq!(
        ran.says(&["one\n", "two\n", "three\n", "{four\n"])
            .problems(),
        NONE
    );
}

fn a_lost_host_is_one_steps_problem_and_nothing_runs_twice(project: &Project) {
    for (tool, cause) in [
        ("quit", "exit status 3"),
        ("die", "signal 9"),
        ("hang", "limit of 3 s"),
    ] {
        let ran = project.play_with(tools(&["look", tool, "look"]), &["--timeout", "3"]);
        assert_eq!(
            ran.exits(1).says(&[cause]).each("/texts/view"),
            json!(["0", "1", null, "2"])
        );
        assert!(
            matches!(&ran.problems()[..], [only] if only.starts_with("2 error tool-failed agent.")),
            "{}",
            ran.stderr
        );
        assert_eq!(take_marks(project), "cll");
    }
}

macro_rules! in_both_languages {
    ($($rule:ident),*) => {$(
        mod $rule {
            #[test]
            #[ignore = "needs Ruby"]
            fn ruby() {
                super::$rule(&super::ruby());
            }

            #[test]
            #[ignore = "needs Python with pinecall"]
            fn python() {
                super::$rule(&super::python());
            }
        }
    )*};
}

in_both_languages!(
    wrong_usage_is_refused_before_any_tool_runs,
    code_runs_once_for_each_call_or_not_at_all,
    a_confirm_tool_runs_only_when_its_step_says_so,
    prints_stay_out_of_the_result,
    a_lost_host_is_one_steps_problem_and_nothing_runs_twice
);

#[test]
fn a_missing_interpreter_is_one_line_that_says_what_to_install() {
    for (project, flag, needed) in [
        (ruby(), "--ruby", "install Ruby 3.1"),
        (python(), "--python", "install Python 3.11"),
    ] {
        for program in ["./gone", "false"] {
            let ran = project.prompt(&[flag, program]);
            ran.is_refused(&[needed, flag]);
            assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
        }
    }
}

#[test]
#[ignore = "needs Python with pinecall"]
fn the_nearest_environment_is_used_and_a_missing_package_is_named() {
    let project = python();
    let interpreter = crate::support::python();
    let made = std::process::Command::new(interpreter)
        .args(["-m", "venv", "--without-pip"])
        .arg(project.path(".venv"))
        .status();
    assert!(made.unwrap().success());
    let output = project
        .command(&["prompt", "."])
        .env_remove("CUTLINE_PYTHON")
        .env_remove("VIRTUAL_ENV")
        .output()
        .unwrap();
    crate::support::Ran::from(output).is_refused(&[".venv/bin/python", "pip install pinecall"]);
}

#[test]
#[ignore = "needs Ruby"]
fn a_missing_view_says_where_it_was_looked_for() {
    let project = ruby();
    std::fs::remove_file(project.path("desk/views/desk.erb")).unwrap();
    project
        .prompt(&[])
        .exits(0)
        .says(&["note[no-view]", "views/desk.erb"]);
}
