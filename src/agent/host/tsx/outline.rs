//! Which parts of a module are its view. On Node, saving only those runs no hook and no tool again.

use oxc::ast::ast::{
    Class, ClassElement, Declaration, ExportDefaultDeclarationKind, Expression, Program, Statement,
};
use oxc::span::{GetSpan, Span};

use super::sites::{Sites, is_component_name};
use crate::files::read::Lines;

/// Where a module's view is, and whether the module holds anything else.
pub struct Outline {
    /// It writes part of the view, and all that it exports are components.
    pub is_only_components: bool,
    /// The first and last line of `render()`, or of the function that `@render` is given.
    pub view_lines: Option<(u32, u32)>,
}

impl Outline {
    pub fn read(program: &Program, sites: &Sites, lines: &Lines) -> Outline {
        let has_view = !sites.elements.is_empty() || !sites.returned.is_empty();
        let mut classes = program.body.iter().filter_map(class_in);
        let view = classes.find_map(|class| view_of(class, program));
        let own_lines = view.filter(|span| stands_alone(*span, program.source_text));
        let line_at = |offset: u32| lines.line_at(offset as usize);
        Outline {
            is_only_components: has_view && program.body.iter().all(exports_only_components),
            view_lines: own_lines.map(|span| (line_at(span.start), line_at(span.end))),
        }
    }
}

fn exports_only_components(statement: &Statement) -> bool {
    match statement {
        Statement::ExportDeclaration(export) => match &export.declaration {
            Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
            other => function_name(other).is_some_and(is_component_name),
        },
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function
                .id
                .as_ref()
                .is_none_or(|id| is_component_name(&id.name)),
            ExportDefaultDeclarationKind::Identifier(name) => is_component_name(&name.name),
            other => other.as_expression().is_some_and(Expression::is_function),
        },
        Statement::ExportNamedDeclaration(export) => export
            .specifiers
            .iter()
            .all(|specifier| is_component_name(&specifier.local.name())),
        Statement::ExportFromDeclaration(_)
        | Statement::ExportAllDeclaration(_)
        | Statement::ClassDeclaration(_) => false,
        _ => true,
    }
}

/// The name of a function, whether it is declared with `function` or with `const`.
fn function_name<'a>(declaration: &'a Declaration) -> Option<&'a str> {
    match declaration {
        Declaration::FunctionDeclaration(function) => Some(function.id.as_ref()?.name.as_str()),
        Declaration::VariableDeclaration(variables) => match &variables.declarations[..] {
            [only] if only.init.as_ref().is_some_and(Expression::is_function) => {
                Some(only.id.get_binding_identifier()?.name.as_str())
            }
            _ => None,
        },
        _ => None,
    }
}

pub fn declaration_in<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    }
}

fn class_in<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Class<'a>> {
    if let Statement::ExportDefaultDeclaration(export) = statement
        && let ExportDefaultDeclarationKind::ClassDeclaration(class) = &export.declaration
    {
        return Some(class);
    }
    match declaration_in(statement)? {
        Declaration::ClassDeclaration(class) => Some(class),
        _ => None,
    }
}

fn view_of(class: &Class, program: &Program) -> Option<Span> {
    for element in &class.body.body {
        if let ClassElement::MethodDefinition(method) = element
            && method.key.is_specific_static_name("render")
        {
            return Some(method.span);
        }
    }
    let given = class.decorators.iter().find_map(|decorator| {
        let Expression::CallExpression(call) = &decorator.expression else {
            return None;
        };
        let function = call.arguments.first()?.span();
        call.callee.is_specific_id("render").then_some(function)
    })?;
    let name = given.source_text(program.source_text);
    let declares_it =
        |statement: &&Statement| declaration_in(statement).and_then(function_name) == Some(name);
    program.body.iter().find(declares_it).map(GetSpan::span)
}

/// A view is set apart by whole lines, so other code on its first or last one would be taken for it.
fn stands_alone(span: Span, source: &str) -> bool {
    let before = source[..span.start as usize].rsplit('\n').next();
    let after = source[span.end as usize..].split('\n').next();
    [before, after]
        .into_iter()
        .flatten()
        .all(|rest| rest.trim().is_empty())
}
