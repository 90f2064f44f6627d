//! The names through which a view could read something other than the agent's fields.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{IdentifierReference, PrivateIdentifier, StaticMemberExpression};
use oxc::ast_visit::{Visit, walk};
use oxc::parser::Parser;
use oxc::semantic::{Scoping, SemanticBuilder};
use oxc::span::{SourceType, Span};

use crate::files::read::Lines;

/// What these lines name of the module's own bindings, of private fields as `#name`, and of members as `.name`.
pub fn names_read(file: &Path, source: &str, wanted: RangeInclusive<u32>) -> BTreeSet<String> {
    let allocator = Allocator::default();
    let source_type = SourceType::from_path(file).unwrap_or(SourceType::tsx());
    let parsed = Parser::new(&allocator, source, source_type.with_module(true)).parse();
    let semantic = SemanticBuilder::new().build(&parsed.program).semantic;
    let mut reader = Reader {
        scoping: semantic.scoping(),
        found: Vec::new(),
    };
    reader.visit_program(&parsed.program);
    let lines = Lines::of(source);
    let found = reader.found.into_iter();
    found
        .filter(|(span, _)| wanted.contains(&lines.line_at(span.start as usize)))
        .map(|(_, name)| name)
        .collect()
}

struct Reader<'s> {
    scoping: &'s Scoping,
    found: Vec<(Span, String)>,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        let reference = name.reference_id.get();
        let symbol = reference.and_then(|id| self.scoping.get_reference(id).symbol_id());
        let scope = symbol.map(|symbol| self.scoping.symbol_scope_id(symbol));
        if scope == Some(self.scoping.root_scope_id()) {
            self.found.push((name.span, name.name.to_string()));
        }
    }

    fn visit_private_identifier(&mut self, name: &PrivateIdentifier<'a>) {
        self.found.push((name.span, format!("#{}", name.name)));
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        let name = &member.property;
        self.found.push((name.span, format!(".{}", name.name)));
        walk::walk_static_member_expression(self, member);
    }
}
