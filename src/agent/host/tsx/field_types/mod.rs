//! The declared types of an agent's fields as JSON schemas, so that exploring stays within them.
//!
//! `schema.rs` reads a tool's parameters as Pinecall's SDK does, which sees only one file and drops
//! `null`. This reads what TypeScript means. A type that it cannot follow is `{}`, which allows anything.

mod lookup;

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    ClassElement, Expression, PropertyDefinition, TSEnumDeclaration, TSInterfaceDeclaration,
    TSLiteral, TSSignature, TSType, TSTypeAnnotation, TSTypeOperatorOperator, TSTypeQueryExprName,
    TSTypeReference,
};
use serde_json::{Value, json};

use self::lookup::{Declared, Files};
use super::resolve::ImportFinder;
use crate::base::Object;

/// Types that hold themselves stop expanding here, and so do classes that extend themselves.
const DEEPEST: usize = 8;
const MOST_EXPANSIONS_A_FIELD: usize = 200;

pub fn field_types(agent_file: &Path, finder: &mut ImportFinder) -> Object {
    let allocator = Allocator::default();
    let mut reader = TypeReader {
        files: Files::new(&allocator, finder),
        depth: 0,
        expansions: 0,
    };
    let mut types = Object::new();
    let mut next = reader.files.find(agent_file, "default");
    for _ in 0..DEEPEST {
        let Some((file, Declared::Class(class))) = next.take() else {
            break;
        };
        for element in &class.body.body {
            if let ClassElement::PropertyDefinition(field) = element
                && let Some(name) = field.key.name().filter(|_| !field.r#static)
                && let Some(schema) = reader.field(&file, field)
            {
                types.entry(name).or_insert(schema);
            }
        }
        if let Some(Expression::Identifier(parent)) =
            class.heritage.as_ref().map(|parent| &parent.expression)
        {
            next = reader.files.find(&file, &parent.name);
        }
    }
    types
}

struct TypeReader<'a> {
    files: Files<'a>,
    depth: usize,
    expansions: usize,
}

impl<'a> TypeReader<'a> {
    /// `None` where only the field's first value says what it holds.
    fn field(&mut self, file: &Path, field: &'a PropertyDefinition<'a>) -> Option<Value> {
        self.expansions = 0;
        match (&field.type_annotation, &field.value) {
            (Some(annotation), _) => Some(self.schema(file, &annotation.type_annotation)),
            (None, Some(Expression::TSAsExpression(cast)))
                if !cast.type_annotation.is_const_type_reference() =>
            {
                Some(self.schema(file, &cast.type_annotation))
            }
            (None, Some(Expression::NewExpression(_))) => Some(nothing()),
            _ => None,
        }
    }

    fn schema(&mut self, file: &Path, written: &'a TSType<'a>) -> Value {
        match written {
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => {
                json!({"type": "string"})
            }
            TSType::TSNumberKeyword(_) => json!({"type": "number"}),
            TSType::TSBooleanKeyword(_) => json!({"type": "boolean"}),
            TSType::TSNullKeyword(_) => json!({"type": "null"}),
            TSType::TSUndefinedKeyword(_)
            | TSType::TSFunctionType(_)
            | TSType::TSBigIntKeyword(_) => nothing(),
            TSType::TSParenthesizedType(inner) => self.schema(file, &inner.type_annotation),
            TSType::TSArrayType(list) => {
                json!({"type": "array", "items": self.schema(file, &list.element_type)})
            }
            TSType::TSTypeLiteral(object) => self.object(file, &object.members),
            TSType::TSTypeReference(reference) => self.reference(file, reference),
            TSType::TSUnionType(union) => {
                json!({"anyOf": union.types.iter().map(|each| self.schema(file, each)).collect::<Value>()})
            }
            TSType::TSIntersectionType(all) => {
                merged(all.types.iter().map(|each| self.schema(file, each)))
            }
            TSType::TSLiteralType(literal) => match &literal.literal {
                TSLiteral::StringLiteral(text) => json!({"const": text.value.as_str()}),
                TSLiteral::NumericLiteral(number) => json!({"const": plain_number(number.value)}),
                TSLiteral::BooleanLiteral(flag) => json!({"const": flag.value}),
                _ => json!({}),
            },
            TSType::TSTypeOperatorType(applied)
                if applied.operator == TSTypeOperatorOperator::Readonly =>
            {
                self.schema(file, &applied.type_annotation)
            }
            // `keyof typeof PRICES` and `(typeof SIZES)[number]`
            TSType::TSTypeOperatorType(keys) => self.choices_in(file, &keys.type_annotation),
            TSType::TSIndexedAccessType(item)
                if matches!(item.index_type, TSType::TSNumberKeyword(_)) =>
            {
                self.choices_in(file, &item.object_type)
            }
            _ => json!({}),
        }
    }

    fn reference(&mut self, file: &Path, reference: &'a TSTypeReference<'a>) -> Value {
        let name = reference.type_name.to_string();
        let written = reference
            .type_arguments
            .iter()
            .flat_map(|arguments| &arguments.params);
        let arguments: Vec<Value> = written.map(|each| self.schema(file, each)).collect();
        match (name.as_str(), &arguments[..]) {
            ("Array" | "ReadonlyArray", [item]) => json!({"type": "array", "items": item}),
            ("Record", [_, value]) => json!({"type": "object", "additionalProperties": value}),
            ("Stages" | "Readonly", [inner]) => inner.clone(),
            ("Partial", [object]) if object.get("required").is_some() => {
                json!({"type": "object", "properties": object["properties"], "required": []})
            }
            ("Date" | "Map" | "Set" | "Promise" | "RegExp" | "URL", _) => nothing(),
            _ => self.named(file, &name),
        }
    }

    fn named(&mut self, file: &Path, name: &str) -> Value {
        self.expansions += 1;
        if self.depth >= DEEPEST || self.expansions > MOST_EXPANSIONS_A_FIELD {
            return nothing();
        }
        self.depth += 1;
        let schema = match self.files.find(file, name) {
            Some((file, Declared::Alias(written))) => self.schema(&file, written),
            Some((file, Declared::Interface(interface))) => self.interface(&file, interface),
            Some((_, Declared::Enum(listed))) => json!({"enum": values_of(listed)}),
            _ => json!({}),
        };
        self.depth -= 1;
        schema
    }

    fn interface(&mut self, file: &Path, interface: &'a TSInterfaceDeclaration<'a>) -> Value {
        let parents = interface
            .extends
            .iter()
            .map(|parent| self.named(file, &parent.type_name.to_string()));
        let mut parts: Vec<Value> = parents.collect();
        parts.push(self.object(file, &interface.body.body));
        merged(parts.into_iter())
    }

    fn object(&mut self, file: &Path, signatures: &'a [TSSignature<'a>]) -> Value {
        let mut schema = json!({"type": "object", "properties": {}});
        let mut required = Vec::new();
        for signature in signatures {
            match signature {
                TSSignature::TSPropertySignature(member) => {
                    let Some(name) = member.key.name() else {
                        continue;
                    };
                    schema["properties"][&*name] =
                        self.annotated(file, member.type_annotation.as_deref());
                    required.extend((!member.optional).then_some(name));
                }
                TSSignature::TSIndexSignature(any) => {
                    schema["additionalProperties"] =
                        self.annotated(file, Some(&any.type_annotation));
                }
                _ => {}
            }
        }
        schema["required"] = json!(required);
        schema
    }

    fn annotated(&mut self, file: &Path, annotation: Option<&'a TSTypeAnnotation<'a>>) -> Value {
        annotation.map_or(json!({}), |annotation| {
            self.schema(file, &annotation.type_annotation)
        })
    }

    /// The texts in the list, or the keys of the object, that `typeof NAME` is about.
    fn choices_in(&mut self, file: &Path, written: &'a TSType<'a>) -> Value {
        let mut choices = Vec::new();
        if let TSType::TSTypeQuery(query) = written.without_parenthesized()
            && let TSTypeQueryExprName::IdentifierReference(constant) = &query.expr_name
            && let Some((_, Declared::Value(value))) = self.files.find(file, &constant.name)
        {
            match value.get_inner_expression() {
                Expression::ArrayExpression(list) => {
                    choices.extend(
                        list.elements
                            .iter()
                            .filter_map(|item| literal(item.as_expression()?)),
                    );
                }
                Expression::ObjectExpression(object) => {
                    let keys = object
                        .properties
                        .iter()
                        .filter_map(|entry| entry.as_property()?.key.name());
                    choices.extend(keys.map(Value::from));
                }
                _ => {}
            }
        }
        if choices.is_empty() {
            json!({})
        } else {
            json!({ "enum": choices })
        }
    }
}

/// The schema of a type that has no value in JSON.
fn nothing() -> Value {
    json!({"not": {}})
}

/// One object with the members of all. A part that could not be read may add any others.
fn merged(parts: impl Iterator<Item = Value>) -> Value {
    let mut whole = json!({"type": "object", "properties": {}});
    let mut required = Vec::new();
    for part in parts {
        for (name, schema) in part["properties"].as_object().into_iter().flatten() {
            whole["properties"][name] = schema.clone();
        }
        required.extend(part["required"].as_array().cloned().unwrap_or_default());
        if part.get("properties").is_none() || part.get("additionalProperties").is_some() {
            whole["additionalProperties"] = part
                .get("additionalProperties")
                .cloned()
                .unwrap_or(json!({}));
        }
    }
    whole["required"] = required.into();
    whole
}

/// A member with no value of its own has the number after the last one's.
fn values_of(listed: &TSEnumDeclaration) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::new();
    for member in &listed.body.members {
        let next = values
            .last()
            .and_then(Value::as_i64)
            .map_or(0, |last| last.saturating_add(1));
        values.push(
            member
                .initializer
                .as_ref()
                .and_then(literal)
                .unwrap_or(next.into()),
        );
    }
    values
}

fn literal(expression: &Expression) -> Option<Value> {
    match expression {
        Expression::StringLiteral(text) => Some(text.value.as_str().into()),
        Expression::NumericLiteral(number) => Some(plain_number(number.value)),
        _ => None,
    }
}

/// 2, and not 2.0.
fn plain_number(number: f64) -> Value {
    number.to_string().parse().unwrap_or_default()
}
