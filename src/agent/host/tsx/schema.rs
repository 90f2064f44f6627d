//! A tool's JSON schema, from its parameters' types as they are written.

use std::collections::HashMap;

use oxc::ast::ast::{
    Declaration, Expression, FormalParameters, Program, Statement, TSLiteral, TSSignature, TSType,
    TSTypeAnnotation,
};
use serde_json::{Value, json};

use crate::base::Object;

/// Recursive and much-repeated types stop expanding here.
const MOST_EXPANSIONS: usize = 200;

/// A type, copied out of the syntax tree.
enum Type {
    Schema(Value),
    Literal(String),
    Absent,
    Array(Box<Type>),
    Union(Vec<Type>),
    Object {
        parents: Vec<String>,
        members: Vec<Property>,
    },
    Named(String),
}

struct Property {
    name: String,
    optional: bool,
    of: Type,
}

/// The interfaces and aliases of one file.
pub struct Types(HashMap<String, Type>);

impl Types {
    pub fn of(program: &Program) -> Self {
        let declarations = program.body.iter().filter_map(|statement| match statement {
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            other => other.as_declaration(),
        });
        let named = declarations.filter_map(|declaration| match declaration {
            Declaration::TSTypeAliasDeclaration(alias) => {
                Some((alias.id.name.to_string(), read(&alias.type_annotation)))
            }
            Declaration::TSInterfaceDeclaration(interface) => {
                let parents = interface
                    .extends
                    .iter()
                    .map(|parent| parent.type_name.to_string())
                    .collect();
                Some((
                    interface.id.name.to_string(),
                    Type::Object {
                        parents,
                        members: members(&interface.body.body),
                    },
                ))
            }
            _ => None,
        });
        Types(named.collect())
    }

    pub fn parameters(&self, parameters: &FormalParameters) -> Value {
        let members = parameters.items.iter().filter_map(|parameter| {
            let of = match (&parameter.type_annotation, parameter.initializer.as_deref()) {
                (None, Some(Expression::StringLiteral(_) | Expression::TemplateLiteral(_))) => {
                    simple("string")
                }
                (None, Some(Expression::NumericLiteral(_))) => simple("number"),
                (None, Some(Expression::UnaryExpression(signed)))
                    if signed.operator.is_arithmetic() =>
                {
                    simple("number")
                }
                (None, Some(Expression::BooleanLiteral(_))) => simple("boolean"),
                (annotation, _) => annotated(annotation.as_deref()),
            };
            let name = parameter.pattern.get_binding_identifier()?.name.to_string();
            Some(Property {
                name,
                optional: parameter.optional || parameter.initializer.is_some(),
                of,
            })
        });
        let root = Type::Object {
            parents: Vec::new(),
            members: members.collect(),
        };
        Expansion {
            types: self,
            inside: Vec::new(),
            left: MOST_EXPANSIONS,
        }
        .schema(&root)
        .0
    }
}

struct Expansion<'t> {
    types: &'t Types,
    inside: Vec<&'t str>,
    left: usize,
}

impl<'t> Expansion<'t> {
    /// The schema, and whether the value may be absent.
    fn schema(&mut self, of: &'t Type) -> (Value, bool) {
        match of {
            Type::Schema(schema) => (schema.clone(), false),
            Type::Literal(text) => (json!({"type": "string", "enum": [text]}), false),
            Type::Absent => (Value::Null, true),
            Type::Array(item) => (
                json!({"type": "array", "items": or_open(self.schema(item).0)}),
                false,
            ),
            Type::Union(options) => self.union(options),
            Type::Object { parents, members } => (self.object(parents, members), false),
            Type::Named(name) => self.named(name),
        }
    }

    fn named(&mut self, name: &'t str) -> (Value, bool) {
        let Some(of) = self
            .types
            .0
            .get(name)
            .filter(|_| self.left > 0 && !self.inside.contains(&name))
        else {
            return (json!({"type": "object", "description": name}), false);
        };
        self.left -= 1;
        self.inside.push(name);
        let schema = self.schema(of);
        self.inside.pop();
        schema
    }

    fn union(&mut self, options: &'t [Type]) -> (Value, bool) {
        let (mut schemas, absent): (Vec<_>, Vec<_>) =
            options.iter().map(|option| self.schema(option)).unzip();
        schemas.retain(|schema| !schema.is_null());
        schemas.dedup();
        let literals: Option<Vec<_>> = schemas
            .iter()
            .map(|schema| schema["enum"].as_array().cloned())
            .collect();
        let schema = match (&schemas[..], literals) {
            ([], _) => Value::Null,
            ([only], _) => only.clone(),
            (_, Some(literals)) => json!({"type": "string", "enum": literals.concat()}),
            _ => json!({"type": "object"}),
        };
        (schema, absent.contains(&true))
    }

    fn object(&mut self, parents: &'t [String], members: &'t [Property]) -> Value {
        let mut properties = Object::new();
        let mut required = Vec::new();
        for parent in parents {
            let (parent, _) = self.named(parent);
            properties.extend(
                parent["properties"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default(),
            );
            required.extend(parent["required"].as_array().cloned().unwrap_or_default());
        }
        for member in members {
            let (schema, may_be_absent) = self.schema(&member.of);
            required.retain(|name| *name != member.name);
            required.extend((!member.optional && !may_be_absent).then(|| json!(member.name)));
            properties.insert(member.name.clone(), or_open(schema));
        }
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }
}

fn or_open(schema: Value) -> Value {
    if schema.is_null() {
        json!({"type": "object"})
    } else {
        schema
    }
}

fn simple(name: &str) -> Type {
    Type::Schema(json!({ "type": name }))
}

fn annotated(annotation: Option<&TSTypeAnnotation>) -> Type {
    annotation.map_or(simple("object"), |annotation| {
        read(&annotation.type_annotation)
    })
}

fn read(written: &TSType) -> Type {
    match written {
        TSType::TSStringKeyword(_) => simple("string"),
        TSType::TSNumberKeyword(_) => simple("number"),
        TSType::TSBooleanKeyword(_) => simple("boolean"),
        TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => Type::Absent,
        TSType::TSArrayType(array) => Type::Array(Box::new(read(&array.element_type))),
        TSType::TSParenthesizedType(inner) => read(&inner.type_annotation),
        TSType::TSTypeOperatorType(readonly)
            if matches!(readonly.type_annotation, TSType::TSArrayType(_)) =>
        {
            read(&readonly.type_annotation)
        }
        TSType::TSUnionType(union) => Type::Union(union.types.iter().map(read).collect()),
        TSType::TSTypeLiteral(object) => Type::Object {
            parents: Vec::new(),
            members: members(&object.members),
        },
        TSType::TSLiteralType(literal) => match &literal.literal {
            TSLiteral::StringLiteral(text) => Type::Literal(text.value.to_string()),
            _ => simple("object"),
        },
        TSType::TSTypeReference(reference) => {
            let name = reference.type_name.to_string();
            match reference
                .type_arguments
                .as_ref()
                .and_then(|arguments| arguments.params.first())
            {
                Some(item) if name == "Array" || name == "ReadonlyArray" => {
                    Type::Array(Box::new(read(item)))
                }
                _ => Type::Named(name),
            }
        }
        _ => simple("object"),
    }
}

fn members(signatures: &[TSSignature]) -> Vec<Property> {
    let members = signatures.iter().filter_map(|signature| {
        let TSSignature::TSPropertySignature(property) = signature else {
            return None;
        };
        let of = annotated(property.type_annotation.as_deref());
        Some(Property {
            name: property.key.name()?.into_owned(),
            optional: property.optional,
            of,
        })
    });
    members.collect()
}
