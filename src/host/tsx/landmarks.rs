//! QuickJS notes its place in the code at names and calls alone, so it would blame a fault in `this.pet.name` or in
//! `while (true)` on some earlier line. A name is put before each: `(undefined, this)` means the same as `this`.

use oxc::allocator::{Allocator, TakeIn};
use oxc::ast::ast::{Expression, ForStatement, Program, WhileStatement};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::span::GetSpan;

pub fn add<'a>(program: &mut Program<'a>, allocator: &'a Allocator) {
    Landmarks(AstBuilder::new(allocator)).visit_program(program);
}

struct Landmarks<'a>(AstBuilder<'a>);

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
