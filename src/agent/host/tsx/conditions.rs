//! A stand-in is an object, so JavaScript takes it for `true` and for unequal to everything, and gives it no say.
//! For the sandbox, each value that the user's code tests or compares is first passed to a function of
//! `sandbox/globals.ts`, which fails if the outcome cannot be known.

use oxc::allocator::{Allocator, TakeIn};
use oxc::ast::ast::{
    Argument, ConditionalExpression, DoWhileStatement, Expression, ForStatement, IfStatement,
    LogicalOperator, Program, SwitchStatement, UnaryOperator, WhileStatement,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::semantic::Scoping;
use oxc::span::GetSpan;

const TRUTH: &str = "cutlineTruth";
const VALUE: &str = "cutlineKnown";
const STAND_IN: &str = "cutlineOnlyOnNode";

/// These stay undefined for packages, which look whether they are there. The user's code gets stand-ins.
const ONLY_ON_NODE: [&str; 16] = [
    "Blob",
    "BroadcastChannel",
    "CompressionStream",
    "CustomEvent",
    "DecompressionStream",
    "Event",
    "EventTarget",
    "File",
    "FormData",
    "MessageChannel",
    "ReadableStream",
    "TextDecoderStream",
    "TransformStream",
    "WebAssembly",
    "WebSocket",
    "WritableStream",
];

pub fn guard<'a>(program: &mut Program<'a>, allocator: &'a Allocator, scoping: &Scoping) {
    let builder = AstBuilder::new(allocator);
    Guards { builder, scoping }.visit_program(program);
}

struct Guards<'a, 's> {
    builder: AstBuilder<'a>,
    scoping: &'s Scoping,
}

impl<'a> Guards<'a, '_> {
    fn pass_to(&self, function: &'static str, expression: &mut Expression<'a>) {
        let (builder, span) = (&self.builder, expression.span());
        let callee = Expression::new_identifier(span, function, builder);
        let arguments = [Argument::from(expression.take_in(builder))];
        *expression =
            Expression::new_call_expression(span, callee, None, arguments, false, builder);
    }

    fn check(&self, function: &'static str, expression: &mut Expression<'a>) {
        let is_plain = expression.is_literal()
            || matches!(expression, Expression::UnaryExpression(_))
            || matches!(expression, Expression::BinaryExpression(binary) if function == TRUTH || binary.operator.is_equality())
            // `typeof` may be given a name that is not declared.
            || self.global_name(expression).is_some();
        if !is_plain {
            self.pass_to(function, expression);
        }
    }

    fn global_name(&self, expression: &Expression<'a>) -> Option<&'a str> {
        let Expression::Identifier(name) = expression else {
            return None;
        };
        let reference = self.scoping.get_reference(name.reference_id.get()?);
        reference.symbol_id().is_none().then(|| name.name.as_str())
    }
}

impl<'a> VisitMut<'a> for Guards<'a, '_> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        walk_mut::walk_expression(self, expression);
        if let Some(name) = self.global_name(expression)
            && ONLY_ON_NODE.contains(&name)
        {
            let span = expression.span();
            *expression = Expression::new_string_literal(span, name, None, &self.builder);
            return self.pass_to(STAND_IN, expression);
        }
        match expression {
            // `||` and `??` give the stand-in itself, which fails where it is used.
            Expression::LogicalExpression(both) if both.operator == LogicalOperator::And => {
                self.check(TRUTH, &mut both.left);
            }
            Expression::UnaryExpression(unary) => match unary.operator {
                UnaryOperator::LogicalNot => self.check(TRUTH, &mut unary.argument),
                UnaryOperator::Typeof => self.check(VALUE, &mut unary.argument),
                _ => {}
            },
            Expression::BinaryExpression(binary) if binary.operator.is_equality() => {
                let asks_if_set = binary.left.is_null_or_undefined()
                    || binary.right.is_null_or_undefined()
                    || binary.right.is_specific_string_literal("");
                let function = if asks_if_set { TRUTH } else { VALUE };
                self.check(function, &mut binary.left);
                self.check(function, &mut binary.right);
            }
            Expression::CallExpression(call) => {
                let function = match self.global_name(&call.callee) {
                    Some("Boolean") => TRUTH,
                    Some("Number" | "parseInt" | "parseFloat") => VALUE,
                    _ if call.callee.is_specific_member_access("Array", "isArray")
                        || call.callee.is_specific_member_access("Number", "parseInt")
                        || call
                            .callee
                            .is_specific_member_access("Number", "parseFloat") =>
                    {
                        VALUE
                    }
                    _ => return,
                };
                if let Some(first) = call
                    .arguments
                    .first_mut()
                    .and_then(Argument::as_expression_mut)
                {
                    self.check(function, first);
                }
            }
            _ => {}
        }
    }

    fn visit_conditional_expression(&mut self, choice: &mut ConditionalExpression<'a>) {
        walk_mut::walk_conditional_expression(self, choice);
        self.check(TRUTH, &mut choice.test);
    }

    fn visit_if_statement(&mut self, statement: &mut IfStatement<'a>) {
        walk_mut::walk_if_statement(self, statement);
        self.check(TRUTH, &mut statement.test);
    }

    fn visit_while_statement(&mut self, statement: &mut WhileStatement<'a>) {
        walk_mut::walk_while_statement(self, statement);
        self.check(TRUTH, &mut statement.test);
    }

    fn visit_do_while_statement(&mut self, statement: &mut DoWhileStatement<'a>) {
        walk_mut::walk_do_while_statement(self, statement);
        self.check(TRUTH, &mut statement.test);
    }

    fn visit_for_statement(&mut self, statement: &mut ForStatement<'a>) {
        walk_mut::walk_for_statement(self, statement);
        if let Some(test) = &mut statement.test {
            self.check(TRUTH, test);
        }
    }

    fn visit_switch_statement(&mut self, statement: &mut SwitchStatement<'a>) {
        walk_mut::walk_switch_statement(self, statement);
        self.check(VALUE, &mut statement.discriminant);
    }

    fn visit_computed_member_expression(
        &mut self,
        member: &mut oxc::ast::ast::ComputedMemberExpression<'a>,
    ) {
        walk_mut::walk_computed_member_expression(self, member);
        self.check(VALUE, &mut member.expression);
    }
}
