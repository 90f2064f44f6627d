//! Compiles our own TypeScript, which would otherwise take a third of the time of `cutline prompt`.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::{Declared, WriteOptions};
use rquickjs::{Context, Ctx, Module, Runtime};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each comes after those that it imports.
const REPORT_SCRIPTS: [&str; 5] = ["dom.ts", "replay.ts", "answers.ts", "prompt.ts", "main.ts"];

fn main() -> Outcome<()> {
    // The rest of `assets` and the samples are embedded as they are, and a new file there must rebuild too.
    println!("cargo::rerun-if-changed=assets\ncargo::rerun-if-changed=sample-agents");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("report.js"), report_script()?)?;
    write_tsx_runtime(&out.join("tsx"))
}

/// An inline script cannot import, so the modules become one. Each import must be on a line of its own.
fn report_script() -> Outcome<String> {
    let mut source = String::new();
    for name in REPORT_SCRIPTS {
        let module = fs::read_to_string(Path::new("assets/report").join(name))?;
        source.extend(
            module
                .split_inclusive('\n')
                .filter(|line| !line.starts_with("import ")),
        );
    }
    strip_types("report.ts", &source)
}

/// Writes each module as QuickJS bytecode, under the name of its source.
fn write_tsx_runtime(folder: &Path) -> Outcome<()> {
    fs::create_dir_all(folder)?;
    let runtime = Runtime::new()?;
    runtime.set_loader(EmptyImports, EmptyImports);
    let context = Context::full(&runtime)?;
    for entry in fs::read_dir("assets/hosts/tsx")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".ts") && !name.ends_with(".d.ts") {
            let code = strip_types(&name, &fs::read_to_string(entry.path())?)?;
            let options = WriteOptions {
                strip_source: true,
                ..WriteOptions::default()
            };
            let bytecode = context.with(|ctx| {
                Module::declare(ctx, format!("cutline:{name}"), code)?.write(options)
            })?;
            fs::write(folder.join(name), bytecode)?;
        }
    }
    Ok(())
}

fn strip_types(name: &str, source: &str) -> Outcome<String> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, source, SourceType::ts().with_module(true)).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        return Err(format!("{name}: {error}").into());
    }
    let mut program = parsed.program;
    let scoping = SemanticBuilder::new()
        .build(&program)
        .semantic
        .into_scoping();
    let options = TransformOptions::default();
    let _ = Transformer::new(&allocator, Path::new(name), &options)
        .build_with_scoping(scoping, &mut program);
    Ok(Codegen::new()
        .with_options(CodegenOptions::minify())
        .build(&program)
        .code)
}

/// QuickJS loads a module's imports as it compiles it, though the bytecode keeps only their names.
struct EmptyImports;

impl Resolver for EmptyImports {
    fn resolve(
        &mut self,
        _: &Ctx,
        _: &str,
        name: &str,
        _: Option<ImportAttributes>,
    ) -> rquickjs::Result<String> {
        Ok(name.to_owned())
    }
}

impl Loader for EmptyImports {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js, Declared>> {
        Module::declare(ctx.clone(), name, "")
    }
}
