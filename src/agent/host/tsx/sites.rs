//! Where each JSX element's words are written. They are read beside the code, so mapping cannot change its text.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use oxc::ast::ast::{
    ArrowFunctionExpression, Decorator, Expression, Function, JSXAttributeValue, JSXChild,
    JSXElement, JSXFragment, MethodDefinition, Program, ReturnStatement, VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use oxc::syntax::scope::ScopeFlags;

use super::slot::{Literal, Slot};
use crate::files::read::Lines;

/// The JSX elements of one module, and its view's lines.
pub struct Sites {
    pub file: Arc<Path>,
    /// By line and UTF-16 column, both from 1, as the compiled JSX reports them.
    pub elements: HashMap<(u32, u32), Site>,
    /// Strings that `render()` or a component returns in place of JSX.
    pub returned: Vec<Literal>,
    /// The lines that can put text in the view, each with the top-level declaration that holds it.
    pub view_lines: Vec<(u32, Arc<str>)>,
    /// The functions given to `@view`. They draw a console panel, not the prompt.
    pub panels: Vec<String>,
}

/// Where one JSX element and its children are written.
pub struct Site {
    pub line: u32,
    pub children: Vec<Slot>,
    pub title: Option<Slot>,
}

impl Sites {
    pub fn read(file: &Arc<Path>, program: &Program, lines: &Lines) -> Sites {
        let sites = Sites {
            file: file.clone(),
            elements: HashMap::new(),
            returned: Vec::new(),
            view_lines: Vec::new(),
            panels: Vec::new(),
        };
        let source = program.source_text;
        let mut reader = SiteReader {
            sites,
            source,
            lines,
            column: (0, 0),
            owner: "".into(),
            name: None,
            in_view: false,
        };
        for statement in &program.body {
            reader.owner = "".into();
            reader.visit_statement(statement);
        }
        reader.sites
    }
}

/// `Offers` is one, and `offers` and `OFFERS` are not.
pub fn is_component_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

struct SiteReader<'r> {
    sites: Sites,
    source: &'r str,
    lines: &'r Lines,
    /// The last offset measured and its column, so that a long line is measured once.
    column: (usize, usize),
    owner: Arc<str>,
    /// The name that the next function is given.
    name: Option<String>,
    /// The innermost function is `render` or a component.
    in_view: bool,
}

impl SiteReader<'_> {
    fn position(&mut self, span: Span) -> (u32, u32) {
        let offset = span.start as usize;
        let line = self.lines.line_at(offset);
        let start = self.lines.start_of(line);
        let (from, column) = if (start..=offset).contains(&self.column.0) {
            self.column
        } else {
            (start, 0)
        };
        self.column = (
            offset,
            column + self.source[from..offset].encode_utf16().count(),
        );
        (line, self.column.1 as u32 + 1)
    }

    fn add(&mut self, span: Span, children: &[JSXChild], title: Option<Slot>, is_sentence: bool) {
        let position = self.position(span);
        let children: Vec<_> = children
            .iter()
            .filter_map(|child| Slot::of_child(child, self.lines))
            .collect();
        let lines = children
            .iter()
            .flat_map(|slot| slot.view_lines(is_sentence));
        let lines = lines.chain(title.iter().flat_map(|slot| slot.view_lines(true)));
        self.sites
            .view_lines
            .extend(lines.map(|line| (line, self.owner.clone())));
        self.sites.elements.insert(
            position,
            Site {
                line: position.0,
                children,
                title,
            },
        );
    }

    fn add_returned(&mut self, expression: &Expression) {
        for literal in Literal::results_of(expression, self.lines)
            .into_iter()
            .filter(|_| self.in_view)
        {
            self.sites
                .view_lines
                .extend(literal.view_lines().map(|line| (line, self.owner.clone())));
            self.sites.returned.push(literal);
        }
    }

    fn within_function(&mut self, own_name: Option<&str>, visit: impl FnOnce(&mut Self)) {
        let name = self
            .name
            .take()
            .or(own_name.map(str::to_owned))
            .unwrap_or_default();
        if self.owner.is_empty() {
            self.owner = name.as_str().into();
        }
        let is_view = name == "render" || is_component_name(&name);
        let outer = std::mem::replace(&mut self.in_view, is_view);
        visit(self);
        self.in_view = outer;
    }
}

impl<'a> Visit<'a> for SiteReader<'_> {
    fn visit_jsx_element(&mut self, element: &JSXElement<'a>) {
        let tag = element.opening_element.name.span().source_text(self.source);
        let mut attributes = element
            .opening_element
            .attributes
            .iter()
            .filter_map(|item| item.as_attribute());
        let title =
            attributes.find(|attribute| tag == "Section" && attribute.is_identifier("title"));
        let title = title.and_then(|title| match title.value.as_ref()? {
            JSXAttributeValue::StringLiteral(text) => {
                Slot::of_text(text.span, &text.value, self.lines)
            }
            JSXAttributeValue::ExpressionContainer(container) => Some(Slot::of_expression(
                container.expression.as_expression()?,
                self.lines,
            )),
            _ => None,
        });
        self.add(
            element.span,
            &element.children,
            title,
            tag == "p" || tag == "Rule",
        );
        walk::walk_jsx_element(self, element);
    }

    fn visit_jsx_fragment(&mut self, fragment: &JSXFragment<'a>) {
        self.add(fragment.span, &fragment.children, None, false);
        walk::walk_jsx_fragment(self, fragment);
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        let lines_before = self.sites.view_lines.len();
        let name = self.name.take();
        walk::walk_decorator(self, decorator);
        self.name = name;
        if let Expression::CallExpression(call) = &decorator.expression
            && call.callee.is_specific_id("view")
        {
            self.sites.view_lines.truncate(lines_before);
            self.sites.panels.extend(
                call.arguments
                    .first()
                    .map(|panel| panel.span().source_text(self.source).into()),
            );
        }
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        let name = variable
            .id
            .get_binding_identifier()
            .map(|name| name.name.to_string());
        self.name = name.filter(|_| variable.init.as_ref().is_some_and(Expression::is_function));
        walk::walk_variable_declarator(self, variable);
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.name = method.key.name().map(String::from);
        walk::walk_method_definition(self, method);
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        let name = function.id.as_ref().map(|id| id.name.as_str());
        self.within_function(name, |reader| walk::walk_function(reader, function, flags));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.within_function(None, |reader| {
            if let Some(result) = arrow.body.as_expression() {
                reader.add_returned(result);
            }
            walk::walk_arrow_function_expression(reader, arrow);
        });
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        if let Some(result) = &statement.argument {
            self.add_returned(result);
        }
        walk::walk_return_statement(self, statement);
    }
}
