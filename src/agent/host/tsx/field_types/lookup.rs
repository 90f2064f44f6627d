//! Finds the declaration that a name stands for, through imports and re-exports.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Class, Declaration, ExportDefaultDeclarationKind, Expression, ImportDeclarationSpecifier,
    Program, Statement, TSEnumDeclaration, TSInterfaceDeclaration, TSType,
};
use oxc::parser::Parser;
use oxc::span::SourceType;

use crate::agent::host::tsx::resolve::{FoundImport, ImportFinder};
use crate::base::limits;
use crate::files::read::read_text;

/// The declaration that a name in a type stands for.
#[derive(Clone, Copy)]
pub enum Declared<'a> {
    Alias(&'a TSType<'a>),
    Interface(&'a TSInterfaceDeclaration<'a>),
    Enum(&'a TSEnumDeclaration<'a>),
    Class(&'a Class<'a>),
    /// A `const`, with its value.
    Value(&'a Expression<'a>),
}

/// The user's files, each parsed when it is first needed. Files that hold only types were never loaded.
pub struct Files<'a> {
    allocator: &'a Allocator,
    finder: &'a mut ImportFinder,
    programs: HashMap<PathBuf, &'a Program<'a>>,
}

impl<'a> Files<'a> {
    pub fn new(allocator: &'a Allocator, finder: &'a mut ImportFinder) -> Self {
        Files {
            allocator,
            finder,
            programs: HashMap::new(),
        }
    }

    /// What `name` means in `file`, and the file that declares it. `default` is the default export.
    pub fn find(&mut self, file: &Path, name: &str) -> Option<(PathBuf, Declared<'a>)> {
        // Re-exports may go round in a circle.
        let mut visited = HashSet::new();
        let mut pending = vec![(file.to_owned(), name.to_owned())];
        while let Some((file, name)) = pending.pop() {
            if !visited.insert((file.clone(), name.clone())) {
                continue;
            }
            let statements = &self.program(&file).body;
            let declared: Vec<_> = statements
                .iter()
                .filter_map(|each| declared_by(each, &name))
                .collect();
            // A schema and its type often share a name, and then the type is meant.
            if let Some(found) = declared
                .into_iter()
                .min_by_key(|found| matches!(found, Declared::Value(_)))
            {
                return Some((file, found));
            }
            for (specifier, name) in statements
                .iter()
                .filter_map(|each| passed_on_by(each, &name))
            {
                match specifier.map(|specifier| self.finder.find(&file, specifier)) {
                    None => pending.push((file.clone(), name)),
                    Some(Ok(FoundImport::File { path, .. })) => pending.push((path, name)),
                    Some(_) => {}
                }
            }
        }
        None
    }

    /// A file that cannot be read or parsed declares nothing.
    fn program(&mut self, file: &Path) -> &'a Program<'a> {
        let allocator = self.allocator;
        self.programs.entry(file.to_owned()).or_insert_with(|| {
            let source = allocator.alloc_str(&read_text(file, limits::SOURCE).unwrap_or_default());
            let language = SourceType::from_path(file).unwrap_or(SourceType::tsx());
            allocator.alloc(
                Parser::new(allocator, source, language.with_module(true))
                    .parse()
                    .program,
            )
        })
    }
}

fn declared_by<'a>(statement: &'a Statement<'a>, name: &str) -> Option<Declared<'a>> {
    let is_called = |class: &Class| class.id.as_ref().is_some_and(|id| id.name == name);
    let declaration = match statement {
        Statement::ExportDefaultDeclaration(export) => {
            return match &export.declaration {
                ExportDefaultDeclarationKind::ClassDeclaration(class)
                    if name == "default" || is_called(class) =>
                {
                    Some(Declared::Class(class))
                }
                _ => None,
            };
        }
        Statement::ExportDeclaration(export) => &export.declaration,
        other => other.as_declaration()?,
    };
    match declaration {
        Declaration::TSTypeAliasDeclaration(alias) if alias.id.name == name => {
            Some(Declared::Alias(&alias.type_annotation))
        }
        Declaration::TSInterfaceDeclaration(interface) if interface.id.name == name => {
            Some(Declared::Interface(interface))
        }
        Declaration::TSEnumDeclaration(listed) if listed.id.name == name => {
            Some(Declared::Enum(listed))
        }
        Declaration::ClassDeclaration(class) if is_called(class) => Some(Declared::Class(class)),
        Declaration::VariableDeclaration(variables) => {
            let mut all = variables.declarations.iter();
            let variable = all.find(|each| {
                each.id
                    .get_binding_identifier()
                    .is_some_and(|id| id.name == name)
            })?;
            variable.init.as_ref().map(Declared::Value)
        }
        _ => None,
    }
}

/// The module that the statement takes `name` from, or `None` for its own, and the name that it has there.
fn passed_on_by<'a>(statement: &'a Statement<'a>, name: &str) -> Option<(Option<&'a str>, String)> {
    match statement {
        Statement::ImportDeclaration(import) => {
            let specifier = import
                .specifiers
                .iter()
                .flatten()
                .find(|each| each.local().name == name)?;
            let imported = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    named.imported.name().to_string()
                }
                _ => "default".to_owned(),
            };
            Some((Some(import.source.value.as_str()), imported))
        }
        Statement::ExportFromDeclaration(export) => {
            let specifier = export
                .specifiers
                .iter()
                .find(|each| each.exported.name() == name)?;
            Some((
                Some(export.source.value.as_str()),
                specifier.local.name().to_string(),
            ))
        }
        Statement::ExportNamedDeclaration(export) => {
            let specifier = export
                .specifiers
                .iter()
                .find(|each| each.exported.name() == name)?;
            Some((None, specifier.local.name().to_string()))
        }
        Statement::ExportAllDeclaration(export) => {
            Some((Some(export.source.value.as_str()), name.to_owned()))
        }
        Statement::ExportDefaultDeclaration(export) if name == "default" => match &export
            .declaration
        {
            ExportDefaultDeclarationKind::Identifier(class) => Some((None, class.name.to_string())),
            _ => None,
        },
        _ => None,
    }
}
