//! TypeScript projects as people write them: aliases, packages, zod, `fetch`, and `--node`.

mod http;
mod imports;
mod node;
mod packages;
mod stand_ins;
mod web;
mod zod;

use std::path::Path;

use crate::support::{Project, tsx};

/// The flags of each engine. A test that loops over them needs Node.
const ENGINES: [&[&str]; 2] = [&[], &["--node"]];

/// An agent with one line of imports, whose view is this expression on line 2.
fn viewing(imports: &str, expression: &str) -> String {
    tsx(imports, &format!("render() {{ return {expression}; }}"))
}

impl Project {
    /// Links one of the packages of `tests/packages/` into the project, under the name `installed_as`.
    fn install(&self, package: &str, installed_as: &str) -> &Project {
        let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/packages/node_modules");
        assert!(all.join(package).is_dir(), "tests/run installs {package}");
        self.link(&all.join(package), &format!("node_modules/{installed_as}"))
    }

    fn link(&self, target: &Path, name: &str) -> &Project {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    /// Writes a package of one file into `node_modules`.
    fn with_package(&self, name: &str, source: &str) -> &Project {
        let kind = if source.contains("export ") {
            "module"
        } else {
            "commonjs"
        };
        let manifest = format!(r#"{{"type": "{kind}", "main": "index.js"}}"#);
        self.write(&format!("node_modules/{name}/package.json"), manifest)
            .write(&format!("node_modules/{name}/index.js"), source)
    }
}

#[test]
fn types_prints_the_declarations_that_a_new_agent_gets() {
    let project = Project::with(&[]);
    project.run(&["new", "desk"]).exits(0);
    let ran = project.run(&["types"]);
    ran.exits(0)
        .prints(&["declare module \"@pinecall/agents\""]);
    assert_eq!(project.read("desk/pinecall.d.ts"), Some(ran.stdout));
}
