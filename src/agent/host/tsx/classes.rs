//! What only a class's source knows: its doc comments, its parameters' types and its lines.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Argument, Class, ClassElement, ExportDeclaration, ExportDefaultDeclaration, Expression,
    Program, Statement,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::parser::Parser;
use oxc::span::{GetSpan, SourceType, Span};
use serde::Serialize;
use serde_json::Value;

use super::schema;
use crate::files::read::Lines;

/// What the source says of one class.
#[derive(Serialize)]
pub struct ClassFacts {
    file: Arc<Path>,
    line: u32,
    doc: String,
    methods: BTreeMap<String, MethodFacts>,
    /// The line of each key in its decorators' options.
    keys: BTreeMap<String, u32>,
}

#[derive(Serialize)]
struct MethodFacts {
    line: u32,
    doc: String,
    schema: Value,
}

/// Adds each subclass to `classes`, and gives it a static `__cutline` with its index, by which the runtime finds it.
pub fn read_and_mark<'a>(
    file: &Arc<Path>,
    program: &mut Program<'a>,
    lines: &Lines,
    allocator: &'a Allocator,
    classes: &mut Vec<ClassFacts>,
) {
    let source = program.source_text;
    let comments = program.comments.iter().map(|comment| comment.span);
    let docs = comments
        .filter(|span| span.source_text(source).starts_with("/**"))
        .collect();
    let schemas = schema::of_methods(program);
    ClassReader {
        file,
        source,
        docs,
        lines,
        schemas,
        allocator,
        classes,
        export_start: None,
    }
    .visit_program(program);
}

struct ClassReader<'a, 'r> {
    file: &'r Arc<Path>,
    source: &'a str,
    docs: Vec<Span>,
    lines: &'r Lines,
    schemas: HashMap<u32, Value>,
    allocator: &'a Allocator,
    classes: &'r mut Vec<ClassFacts>,
    /// Where the `export` stands, while the class that it exports is next.
    export_start: Option<u32>,
}

impl<'a> ClassReader<'a, '_> {
    /// The doc comment just before `start`, or else among the decorators from there to `name`.
    fn doc(&self, start: u32, decorators: &[Span], name: u32) -> String {
        let after = self.docs.partition_point(|doc| doc.end <= start);
        let before = self.docs[..after].last().filter(|doc| {
            self.source[doc.end as usize..start as usize]
                .trim()
                .is_empty()
        });
        let mut among = self.docs[after..].iter().take_while(|doc| doc.end <= name);
        let among = among.find(|doc| {
            !decorators
                .iter()
                .any(|decorator| decorator.contains_inclusive(**doc))
        });
        before
            .or(among)
            .map(|doc| flatten(doc.source_text(self.source)))
            .unwrap_or_default()
    }

    fn facts(&self, class: &Class<'a>, export_start: Option<u32>) -> ClassFacts {
        let methods = class.body.body.iter().filter_map(|element| {
            let ClassElement::MethodDefinition(method) = element else {
                return None;
            };
            let decorators: Vec<_> = method.decorators.iter().map(GetSpan::span).collect();
            let name_at = method.key.span().start;
            let facts = MethodFacts {
                line: self.lines.line_at(name_at as usize),
                doc: self.doc(method.span.start, &decorators, name_at),
                schema: self.schemas.get(&method.span.start)?.clone(),
            };
            (!method.r#static).then_some((method.key.name()?.into_owned(), facts))
        });
        let decorators: Vec<_> = class.decorators.iter().map(GetSpan::span).collect();
        let starts = decorators
            .first()
            .map(|first| first.start)
            .into_iter()
            .chain(export_start);
        let body_at = class.body.span.start;
        ClassFacts {
            file: self.file.clone(),
            line: self.lines.line_at(body_at as usize),
            doc: self.doc(
                starts.fold(class.span.start, u32::min),
                &decorators,
                body_at,
            ),
            methods: methods.collect(),
            keys: self.decorator_keys(class),
        }
    }

    fn decorator_keys(&self, class: &Class<'a>) -> BTreeMap<String, u32> {
        let mut keys = BTreeMap::new();
        for decorator in &class.decorators {
            if let Expression::CallExpression(call) = &decorator.expression
                && let Some(Argument::ObjectExpression(options)) = call.arguments.first()
            {
                for property in options
                    .properties
                    .iter()
                    .filter_map(|item| item.as_property())
                {
                    let line = self.lines.line_at(property.span.start as usize);
                    keys.extend(property.key.name().map(|name| (name.into_owned(), line)));
                }
            }
        }
        keys
    }

    /// A member to add to a class, from its source.
    fn member(&self, source: &str) -> Option<ClassElement<'a>> {
        let source = self.allocator.alloc_str(&format!("class C{{{source}}}"));
        let mut program = Parser::new(self.allocator, source, SourceType::mjs())
            .parse()
            .program;
        Unplace.visit_program(&mut program);
        let Statement::ClassDeclaration(mut class) = program.body.pop()? else {
            return None;
        };
        class.body.body.pop()
    }
}

impl<'a> VisitMut<'a> for ClassReader<'a, '_> {
    fn visit_export_default_declaration(&mut self, export: &mut ExportDefaultDeclaration<'a>) {
        self.export_start = Some(export.span.start);
        walk_mut::walk_export_default_declaration(self, export);
        self.export_start = None;
    }

    fn visit_export_declaration(&mut self, export: &mut ExportDeclaration<'a>) {
        self.export_start = Some(export.span.start);
        walk_mut::walk_export_declaration(self, export);
        self.export_start = None;
    }

    fn visit_class(&mut self, class: &mut Class<'a>) {
        let export_start = self.export_start.take();
        if class.heritage.is_some() && !class.declare {
            let facts = self.facts(class, export_start);
            let marker = format!("static __cutline={}", self.classes.len());
            class.body.body.extend(self.member(&marker));
            self.classes.push(facts);
        }
        if !class.declare {
            // On Node, `snapshot.ts` gives a recorded object its class back, so it must know them all.
            let notice = "static{globalThis.cutlineNoteClass?.(this)}";
            class.body.body.extend(self.member(notice));
        }
        walk_mut::walk_class(self, class);
    }
}

/// Our marker has no place in the user's file, so it must stay out of the source map.
struct Unplace;

impl VisitMut<'_> for Unplace {
    fn visit_span(&mut self, span: &mut Span) {
        *span = Span::default();
    }
}

fn flatten(comment: &str) -> String {
    let inside = comment
        .trim_start_matches('/')
        .trim_end_matches('/')
        .trim_matches('*');
    let lines = inside
        .lines()
        .map(|line| line.trim().trim_start_matches('*').trim());
    lines
        .take_while(|line| !line.starts_with('@'))
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
