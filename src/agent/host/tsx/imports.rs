//! What a module imports. A stand-in must export exactly the names that are taken from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    BindingPattern, ExportFromDeclaration, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, Program, StaticMemberExpression, VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::parser::Parser;
use oxc::span::SourceType;

use crate::base::limits;
use crate::files::read::read_text;

/// For a file of a package, which is not otherwise parsed here.
pub fn names_imported_by(file: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let source = read_text(file, limits::SOURCE).unwrap_or_default();
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, &source, SourceType::mjs()).parse();
    imported_names(&parsed.program)
}

/// Whether a `.js` file is written for `require`. A bundler goes by the text too, whatever `package.json` says.
pub fn is_commonjs(file: &Path) -> bool {
    let source = read_text(file, limits::SOURCE).unwrap_or_default();
    if !source.contains("exports") {
        return false;
    }
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, &source, SourceType::mjs().with_jsx(true)).parse();
    !parsed.module_record.has_module_syntax && !parsed.panicked
}

/// The names that a module takes from each specifier.
pub fn imported_names(program: &Program) -> BTreeMap<String, BTreeSet<String>> {
    let mut reader = ImportReader::default();
    reader.visit_program(program);
    reader.names
}

#[derive(Default)]
struct ImportReader {
    names: BTreeMap<String, BTreeSet<String>>,
    /// `import * as fs from "node:fs"`: the local name, to its specifier.
    namespaces: BTreeMap<String, String>,
}

impl ImportReader {
    fn namespace(&self, value: &Expression) -> Option<String> {
        self.namespaces
            .get(value.get_identifier_reference()?.name.as_str())
            .cloned()
    }

    fn add(&mut self, specifier: &str, name: &str) {
        self.names
            .entry(specifier.to_owned())
            .or_default()
            .insert(name.to_owned());
    }
}

impl<'a> Visit<'a> for ImportReader {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let from = import.source.value.as_str();
        for specifier in import.specifiers.iter().flatten() {
            match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.add(from, &named.imported.name())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => self.add(from, "default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(all) => {
                    self.namespaces
                        .insert(all.local.name.to_string(), from.to_owned());
                }
            }
        }
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        for specifier in &export.specifiers {
            self.add(&export.source.value, &specifier.local.name());
        }
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        if let BindingPattern::ObjectPattern(pattern) = &variable.id
            && let Some(from) = variable
                .init
                .as_ref()
                .and_then(|value| self.namespace(value))
        {
            pattern
                .properties
                .iter()
                .filter_map(|property| property.key.name())
                .for_each(|name| self.add(&from, &name));
        }
        walk::walk_variable_declarator(self, variable);
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        if let Some(from) = self.namespace(&member.object) {
            self.add(&from, &member.property.name);
        }
        walk::walk_static_member_expression(self, member);
    }
}
