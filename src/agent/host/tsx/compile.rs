//! TypeScript to JavaScript, keeping what the source text alone can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::diagnostics::Diagnostics;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{HelperLoaderMode, JsxOptions, TransformOptions, Transformer};

use super::classes::{self, ClassFacts};
use super::imports::imported_names;
use super::outline::Outline;
use super::sites::Sites;
use super::{conditions, landmarks};
use crate::agent::host::protocol::Fault;
use crate::files::agent::Runtime;
use crate::files::read::{Lines, line_at};

/// The package that compiled JSX imports its runtime from.
const JSX_SOURCE: &str = "@pinecall/agents/views";

/// One of the user's modules.
pub struct Compiled {
    /// The names that it takes from each specifier.
    pub imports: BTreeMap<String, BTreeSet<String>>,
    pub sites: Sites,
    pub outline: Outline,
    pub is_of_a_package: bool,
    /// The JavaScript's line and column, from 0, to the source's line, from 1.
    positions: Vec<((u32, u32), u32)>,
}

impl Compiled {
    pub fn source_line(&self, line: u32, column: u32) -> Option<u32> {
        let wanted = (line.saturating_sub(1), column.saturating_sub(1));
        let after = self
            .positions
            .partition_point(|(position, _)| *position <= wanted);
        let before = after.checked_sub(1).map(|index| &self.positions[index]);
        let on_the_line = |entry: &&((u32, u32), u32)| entry.0.0 == wanted.0;
        before
            .filter(on_the_line)
            .or(self.positions.get(after).filter(on_the_line))
            .or(before)
            .map(|entry| entry.1)
    }
}

/// Compiles a user's module and adds its classes to `classes`.
pub fn compile(
    file: &Arc<Path>,
    source: &str,
    runtime: Runtime,
    classes: &mut Vec<ClassFacts>,
) -> Result<(String, Compiled), Fault> {
    let refuse = |diagnostics: &Diagnostics| match diagnostics.errors().next() {
        None => Ok(()),
        Some(error) => {
            let label = error
                .labels
                .iter()
                .find(|label| label.primary())
                .or(error.labels.first());
            let fault = Fault::new(format!("syntax error: {}", error.message));
            let line = label.map(|label| {
                line_at(
                    source,
                    (label.offset() as usize).min(source.trim_end().len()),
                )
            });
            Err(Fault {
                hint: error.help.as_deref().map(str::to_owned),
                ..fault.at(file, line)
            })
        }
    };
    let allocator = Allocator::default();
    let source_type = SourceType::from_path(file)
        .unwrap_or(SourceType::tsx())
        .with_module(true);
    let parsed = Parser::new(&allocator, source, source_type).parse();
    refuse(&parsed.diagnostics)?;
    let mut program = parsed.program;

    let lines = Lines::of(source);
    let sites = Sites::read(file, &program, &lines);
    let outline = Outline::read(&program, &sites, &lines);
    classes::read_and_mark(file, &mut program, &lines, &allocator, classes);

    let semantic = SemanticBuilder::new()
        .with_check_syntax_error(true)
        .with_enum_eval(true)
        .build(&program);
    refuse(&semantic.diagnostics)?;
    let scoping = semantic.semantic.into_scoping();
    let transformed =
        Transformer::new(&allocator, file, &options()).build_with_scoping(scoping, &mut program);
    refuse(&transformed.diagnostics)?;
    landmarks::add(&mut program, &allocator);
    if runtime == Runtime::Sandbox {
        conditions::guard(&mut program, &allocator, &transformed.scoping);
    }

    let with_map = CodegenOptions {
        source_map_path: Some(file.to_path_buf()),
        ..CodegenOptions::default()
    };
    let generated = Codegen::new().with_options(with_map).build(&program);
    let tokens = generated.map.iter().flat_map(|map| map.get_tokens());
    let positions = tokens
        .map(|token| {
            (
                (token.get_dst_line(), token.get_dst_col()),
                token.get_src_line() + 1,
            )
        })
        .collect();
    Ok((
        generated.code,
        Compiled {
            imports: imported_names(&program),
            sites,
            outline,
            is_of_a_package: false,
            positions,
        },
    ))
}

/// Compiles one of our own modules, which needs no map and has no facts to read.
pub fn strip_types(name: &str, source: &str) -> String {
    let allocator = Allocator::default();
    let source_type = SourceType::ts().with_module(true);
    let mut program = Parser::new(&allocator, source, source_type).parse().program;
    let scoping = SemanticBuilder::new()
        .build(&program)
        .semantic
        .into_scoping();
    let _ = Transformer::new(&allocator, Path::new(name), &TransformOptions::default())
        .build_with_scoping(scoping, &mut program);
    Codegen::new()
        .with_options(CodegenOptions::minify())
        .build(&program)
        .code
}

fn options() -> TransformOptions {
    let mut options = TransformOptions::default();
    options.decorator.legacy = true;
    options.helper_loader.mode = HelperLoaderMode::External;
    // Development mode gives each element its place in the source.
    options.jsx = JsxOptions {
        development: true,
        jsx_source_plugin: true,
        import_source: Some(JSX_SOURCE.to_owned()),
        ..JsxOptions::enable()
    };
    options
}
