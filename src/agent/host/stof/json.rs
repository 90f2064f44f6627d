//! Between Stof's values and JSON.

use serde_json::{Value, json};
use stof::model::{Field, Graph, NodeRef, SId};
use stof::runtime::{Num, NumT, Type, Val, ValRef, Variable};

/// Under the 128 levels that an answer may have.
const DEEPEST: usize = 100;

/// An object's fields that hold data, in declaration order. Functions and types are code.
pub fn data_fields<'g>(
    graph: &'g Graph,
    node: &NodeRef,
) -> impl Iterator<Item = (&'g str, &'g Field)> + use<'g> {
    node.node(graph)
        .into_iter()
        .flat_map(|node| &node.data)
        .filter_map(|(name, data)| {
            let field = graph.get_stof_data::<Field>(data)?;
            let is_code = field.value.val.read().func() || field.attributes.contains_key("type");
            (!is_code).then_some((name.as_str(), field))
        })
}

pub fn to_json(graph: &Graph, value: &ValRef<Val>) -> Value {
    written(graph, value, &mut Vec::new())
}

/// Stof's own export never ends on a value that holds itself, so this one knows what it is inside of.
fn written(graph: &Graph, cell: &ValRef<Val>, inside: &mut Vec<ValRef<Val>>) -> Value {
    let value = cell.read();
    let is_same = |outer: &ValRef<Val>| {
        std::sync::Arc::ptr_eq(outer, cell)
            || value.obj() && outer.read().try_obj() == value.try_obj()
    };
    if inside.len() >= DEEPEST || inside.iter().any(is_same) {
        return json!("…");
    }
    inside.push(cell.clone());
    let mut inner = |cell: &ValRef<Val>| written(graph, cell, inside);
    let json = match &*value {
        Val::Void | Val::Null | Val::Promise(..) | Val::Fn(_) | Val::Data(_) => Value::Null,
        Val::Bool(value) => json!(value),
        Val::Num(Num::Int(number)) => json!(number),
        Val::Num(Num::Float(number) | Num::Units(number, _)) => json!(number),
        Val::Str(_) | Val::Prompt(_) | Val::Ver(..) => Value::String(value.print(graph)),
        Val::Blob(bytes) => bytes.iter().copied().collect(),
        Val::List(items) | Val::Tup(items) => items.iter().map(inner).collect(),
        Val::Set(items) => items.iter().map(inner).collect(),
        Val::Map(entries) => entries
            .iter()
            .map(|(key, value)| (key.read().print(graph), inner(value)))
            .collect(),
        Val::Obj(node) => data_fields(graph, node)
            .map(|(name, field)| (name, inner(&field.value.val)))
            .collect(),
    };
    inside.pop();
    json
}

/// A JSON object becomes a map where one is `wanted`, and otherwise a new object under `owner`.
pub fn from_json(graph: &mut Graph, owner: &NodeRef, json: &Value, wanted: &Type) -> Val {
    match (json, wanted) {
        (_, Type::NotNull(wanted)) => from_json(graph, owner, json, wanted),
        (Value::Null, _) => Val::Null,
        (Value::Bool(value), _) => Val::Bool(*value),
        (Value::Number(number), _) => Val::Num(
            number
                .as_i64()
                .map_or(Num::Float(number.as_f64().unwrap_or_default()), Num::Int),
        ),
        (Value::String(text), _) => Val::from(text.as_str()),
        (Value::Array(items), _) => Val::List(
            items
                .iter()
                .map(|item| ValRef::new(from_json(graph, owner, item, &Type::Void)))
                .collect(),
        ),
        (Value::Object(fields), Type::Map) => {
            let entries = fields.iter().map(|(key, value)| {
                (
                    ValRef::new(Val::from(key.as_str())),
                    ValRef::new(from_json(graph, owner, value, &Type::Void)),
                )
            });
            Val::Map(entries.collect())
        }
        (Value::Object(fields), _) => {
            let node = graph.insert_node(SId::default(), Some(owner.clone()), false);
            for (name, value) in fields {
                let field = Field::new(
                    Variable::val(from_json(graph, &node, value, &Type::Void)),
                    None,
                );
                graph.insert_stof_data(&node, name, Box::new(field), None);
            }
            Val::Obj(node)
        }
    }
}

pub fn schema_of(of: &Type) -> Value {
    match of {
        Type::NotNull(of) => schema_of(of),
        Type::Bool => json!({"type": "boolean"}),
        Type::Num(NumT::Int) => json!({"type": "integer"}),
        Type::Num(_) => json!({"type": "number"}),
        Type::Str | Type::Prompt | Type::Ver => json!({"type": "string"}),
        Type::List | Type::Set | Type::Tup(_) | Type::Blob => json!({"type": "array"}),
        Type::Obj(_) | Type::Map => json!({"type": "object"}),
        Type::Null => json!({"type": "null"}),
        Type::Union(types) => json!({"anyOf": types.iter().map(schema_of).collect::<Value>()}),
        Type::Void | Type::Unknown | Type::Promise(_) | Type::Fn | Type::Data(_) => json!({}),
    }
}
