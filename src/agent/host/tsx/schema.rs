//! A tool's JSON schema, from its parameters' types as they are written.

use std::collections::HashMap;

use oxc::ast::ast::{
    Declaration, Expression, FormalParameters, MethodDefinition, Program, TSInterfaceDeclaration,
    TSLiteral, TSSignature, TSType, TSTypeAnnotation, TSTypeReference,
};
use oxc::ast_visit::{Visit, walk};
use serde_json::{Value, json};

use super::outline::declaration_in;
use crate::base::Object;

/// Recursive and much-repeated types stop expanding here.
const MOST_EXPANSIONS: usize = 200;

/// A schema, and whether the value may be absent.
type Schema = (Value, bool);

/// The schema of each method's parameters, by the offset at which the method starts.
pub fn of_methods(program: &Program) -> HashMap<u32, Value> {
    let declarations = program.body.iter().filter_map(declaration_in);
    let named = declarations.filter_map(|declaration| match declaration {
        Declaration::TSTypeAliasDeclaration(alias) => Some((alias.id.name.as_str(), declaration)),
        Declaration::TSInterfaceDeclaration(interface) => {
            Some((interface.id.name.as_str(), declaration))
        }
        _ => None,
    });
    let mut reader = SchemaReader {
        types: named.collect(),
        inside: Vec::new(),
        expansions: 0,
        methods: HashMap::new(),
    };
    reader.visit_program(program);
    reader.methods
}

struct SchemaReader<'p, 'a> {
    /// The interfaces and aliases of the file.
    types: HashMap<&'p str, &'p Declaration<'a>>,
    inside: Vec<String>,
    expansions: usize,
    methods: HashMap<u32, Value>,
}

impl<'a> Visit<'a> for SchemaReader<'_, '_> {
    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        self.expansions = 0;
        let schema = self.parameters(&method.value.params);
        self.methods.insert(method.span.start, schema);
        walk::walk_method_definition(self, method);
    }
}

impl SchemaReader<'_, '_> {
    fn parameters(&mut self, parameters: &FormalParameters) -> Value {
        let mut object = Members::default();
        for parameter in &parameters.items {
            let Some(id) = parameter.pattern.get_binding_identifier() else {
                continue;
            };
            let schema = match (&parameter.type_annotation, parameter.initializer.as_deref()) {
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
                (annotation, _) => self.annotated(annotation.as_deref()),
            };
            let is_optional = parameter.optional || parameter.initializer.is_some();
            object.add(id.name.as_str(), is_optional, schema);
        }
        object.schema().0
    }

    fn annotated(&mut self, annotation: Option<&TSTypeAnnotation>) -> Schema {
        annotation.map_or(simple("object"), |annotation| {
            self.schema(&annotation.type_annotation)
        })
    }

    fn schema(&mut self, written: &TSType) -> Schema {
        match written {
            TSType::TSStringKeyword(_) => simple("string"),
            TSType::TSNumberKeyword(_) => simple("number"),
            TSType::TSBooleanKeyword(_) => simple("boolean"),
            TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_) => (Value::Null, true),
            TSType::TSArrayType(array) => self.array(&array.element_type),
            TSType::TSParenthesizedType(inner) => self.schema(&inner.type_annotation),
            TSType::TSTypeOperatorType(readonly)
                if matches!(readonly.type_annotation, TSType::TSArrayType(_)) =>
            {
                self.schema(&readonly.type_annotation)
            }
            TSType::TSUnionType(union) => self.union(&union.types),
            TSType::TSTypeLiteral(object) => self.object(Members::default(), &object.members),
            TSType::TSLiteralType(literal) => match &literal.literal {
                TSLiteral::StringLiteral(text) => (
                    json!({"type": "string", "enum": [text.value.as_str()]}),
                    false,
                ),
                _ => simple("object"),
            },
            TSType::TSTypeReference(reference) => self.reference(reference),
            _ => simple("object"),
        }
    }

    fn array(&mut self, item: &TSType) -> Schema {
        let items = or_open(self.schema(item).0);
        (json!({"type": "array", "items": items}), false)
    }

    fn reference(&mut self, reference: &TSTypeReference) -> Schema {
        let name = reference.type_name.to_string();
        let arguments = reference.type_arguments.as_ref();
        match arguments.and_then(|arguments| arguments.params.first()) {
            Some(item) if name == "Array" || name == "ReadonlyArray" => self.array(item),
            _ => self.named(name),
        }
    }

    fn named(&mut self, name: String) -> Schema {
        let may_enter = self.expansions < MOST_EXPANSIONS && !self.inside.contains(&name);
        let Some(&declaration) = self.types.get(name.as_str()).filter(|_| may_enter) else {
            return (json!({"type": "object", "description": name}), false);
        };
        self.expansions += 1;
        self.inside.push(name);
        let schema = match declaration {
            Declaration::TSTypeAliasDeclaration(alias) => self.schema(&alias.type_annotation),
            Declaration::TSInterfaceDeclaration(interface) => self.interface(interface),
            _ => simple("object"),
        };
        self.inside.pop();
        schema
    }

    fn union(&mut self, options: &[TSType]) -> Schema {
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

    fn interface(&mut self, interface: &TSInterfaceDeclaration) -> Schema {
        let mut inherited = Members::default();
        for parent in &interface.extends {
            let (parent, _) = self.named(parent.type_name.to_string());
            let properties = parent["properties"].as_object().cloned();
            inherited.properties.extend(properties.unwrap_or_default());
            let required = parent["required"].as_array().cloned();
            inherited.required.extend(required.unwrap_or_default());
        }
        self.object(inherited, &interface.body.body)
    }

    fn object(&mut self, mut members: Members, signatures: &[TSSignature]) -> Schema {
        for signature in signatures {
            if let TSSignature::TSPropertySignature(property) = signature
                && let Some(name) = property.key.name()
            {
                let schema = self.annotated(property.type_annotation.as_deref());
                members.add(&name, property.optional, schema);
            }
        }
        members.schema()
    }
}

#[derive(Default)]
struct Members {
    properties: Object,
    required: Vec<Value>,
}

impl Members {
    fn add(&mut self, name: &str, is_optional: bool, (schema, may_be_absent): Schema) {
        self.required.retain(|known| known != name);
        if !is_optional && !may_be_absent {
            self.required.push(name.into());
        }
        self.properties.insert(name.to_owned(), or_open(schema));
    }

    fn schema(self) -> Schema {
        let schema = json!({"type": "object", "properties": self.properties, "required": self.required, "additionalProperties": false});
        (schema, false)
    }
}

fn or_open(schema: Value) -> Value {
    if schema.is_null() {
        json!({"type": "object"})
    } else {
        schema
    }
}

fn simple(name: &str) -> Schema {
    (json!({ "type": name }), false)
}
