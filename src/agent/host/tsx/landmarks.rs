//! QuickJS notes its place in the code at names and calls alone, so it would blame a fault in `this.pet.name` or in
//! `while (true)` on some earlier line. A name is put before each: `(undefined, this)` means the same as `this`.

use oxc::allocator::{Allocator, TakeIn};
use oxc::ast::ast::{
    ArrayExpressionElement, CallExpression, Expression, ForStatement, Program, WhileStatement,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::{GetSpan, Span};
use oxc::syntax::number::NumberBase;

pub fn add<'a>(program: &mut Program<'a>, allocator: &'a Allocator) {
    Landmarks(AstBuilder::new(allocator), program.source_text).visit_program(program);
}

/// The builder, and the module's source.
struct Landmarks<'a>(AstBuilder<'a>, &'a str);

impl<'a> Landmarks<'a> {
    fn mark(&self, expression: &mut Expression<'a>) {
        let span = expression.span();
        let both = [
            Expression::new_identifier(span, "undefined", &self.0),
            expression.take_in(&self.0),
        ];
        *expression = Expression::new_sequence_expression(span, both, &self.0);
    }
}

impl<'a> VisitMut<'a> for Landmarks<'a> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        match expression {
            Expression::ThisExpression(_) => self.mark(expression),
            _ => walk_mut::walk_expression(self, expression),
        }
    }

    /// A call would be blamed on the last name among its arguments, which may be lines below. So
    /// its last argument becomes `[argument, undefined][0]`, with that name placed at the callee.
    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        walk_mut::walk_call_expression(self, call);
        let callee_end = call.callee.span().end;
        let arguments = self.1.get(callee_end as usize..call.span.end as usize);
        // The compiler's own calls, such as those for JSX, have no callee in the source.
        if callee_end == 0 || !arguments.is_some_and(|text| text.contains('\n')) {
            return;
        }
        let Some(last) = call
            .arguments
            .last_mut()
            .and_then(|last| last.as_expression_mut())
        else {
            return;
        };
        let (builder, at) = (&self.0, Span::new(callee_end, callee_end + 1));
        let name = Expression::new_identifier(at, "undefined", builder);
        let items = [last.take_in(builder), name].map(ArrayExpressionElement::from);
        let list = Expression::new_array_expression(at, items, builder);
        let zero = Expression::new_numeric_literal(at, 0.0, None, NumberBase::Decimal, builder);
        *last = Expression::new_computed_member_expression(at, list, zero, false, builder);
    }

    fn visit_while_statement(&mut self, statement: &mut WhileStatement<'a>) {
        walk_mut::walk_while_statement(self, statement);
        self.mark(&mut statement.test);
    }

    fn visit_for_statement(&mut self, statement: &mut ForStatement<'a>) {
        walk_mut::walk_for_statement(self, statement);
        self.mark(
            statement
                .test
                .get_or_insert(Expression::new_boolean_literal(
                    statement.span,
                    true,
                    &self.0,
                )),
        );
    }
}
