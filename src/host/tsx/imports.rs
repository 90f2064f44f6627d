//! Which names a module takes from each of its imports. A stand-in module must export exactly those.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::ast::{
    BindingPattern, ExportFromDeclaration, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, Program, StaticMemberExpression, VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};

pub fn imported_names(program: &Program) -> BTreeMap<String, BTreeSet<String>> {
    let mut reader = Reader::default();
    reader.visit_program(program);
    reader.names
}

#[derive(Default)]
struct Reader {
    names: BTreeMap<String, BTreeSet<String>>,
    /// `import * as fs from "node:fs"`: the local name, to its specifier.
    namespaces: BTreeMap<String, String>,
}

impl Reader {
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

impl<'a> Visit<'a> for Reader {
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
