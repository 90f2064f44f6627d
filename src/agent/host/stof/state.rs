//! The agent's fields: reading them, setting them, and seeing which were assigned.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};
use stof::model::{DataRef, Field, Graph, NodeRef, SId};
use stof::runtime::{NumT, Type, Val, ValRef, Variable};

use super::json::{data_fields, from_json, schema_of, to_json};
use crate::agent::host::protocol::Fault;
use crate::base::{Object, words};

pub fn read(graph: &Graph, agent: &NodeRef) -> Object {
    data_fields(graph, agent)
        .map(|(name, field)| (name.to_owned(), to_json(graph, &field.value.val)))
        .collect()
}

/// Any type in Stof lets null in, so null is taken to be meant only for a field that opens with it.
pub fn declared_types(graph: &Graph, agent: &NodeRef) -> Object {
    let mut types = Object::new();
    for (name, field) in data_fields(graph, agent) {
        if !field.can_set() || !field.value.mutable {
            types.insert(name.to_owned(), json!({"not": {}}));
        } else if let Some(declared) = &field.value.vtype
            && to_json(graph, &field.value.val).is_null()
        {
            let schema = json!({"anyOf": [schema_of(declared), {"type": "null"}]});
            types.insert(name.to_owned(), schema);
        } else if matches!(field.value.vtype, Some(Type::Num(NumT::Int))) {
            types.insert(name.to_owned(), json!({"type": "integer"}));
        }
    }
    types
}

pub fn set(graph: &mut Graph, agent: &NodeRef, fields: &Object) -> Result<(), Fault> {
    let faults: Vec<_> = fields
        .iter()
        .filter_map(|(name, json)| set_one(graph, agent, name, json).err())
        .collect();
    if faults.is_empty() {
        Ok(())
    } else {
        Err(Fault::new(faults.join("; ")))
    }
}

fn set_one(graph: &mut Graph, agent: &NodeRef, name: &str, json: &Value) -> Result<(), String> {
    let data = Field::direct_field(graph, agent, name);
    let old = data
        .as_ref()
        .and_then(|data| graph.get_stof_data::<Field>(data))
        .cloned();
    let mut field = match old {
        // JSON loses units, prototypes and functions, so what is the same is left alone.
        Some(old) if to_json(graph, &old.value.val) == *json => return Ok(()),
        Some(old) if !old.can_set() || !old.value.mutable => {
            return Err(format!("`{name}` is read-only"));
        }
        Some(old) => old,
        None => Field::new(Variable::val(Default::default()), None),
    };
    let was = field
        .value
        .vtype
        .clone()
        .unwrap_or_else(|| field.value.spec_type(graph));
    let mut value = from_json(graph, agent, json, &was);
    let is_more_than_json_says = matches!(
        (json, &was),
        (Value::Number(_), Type::Num(NumT::Float | NumT::Units(_)))
            | (Value::Array(_), Type::Set | Type::Tup(_))
            | (Value::Object(_), Type::Obj(_))
    );
    let mut like_before = value.clone();
    if is_more_than_json_says && like_before.cast(&was, graph, Some(agent.clone())).is_ok() {
        value = like_before;
    }
    if field
        .value
        .set(&Variable::val(value), graph, Some(agent.clone()))
        .is_err()
    {
        return Err(format!(
            "`{name}` takes {}, not {}",
            was.rt_type_of(graph),
            words::clip(&json.to_string(), 40)
        ));
    }
    // Stof finds a child by its name before it tries the field, so the old object must give the name up.
    if let Some((replaced, _)) = Field::child_obj(graph, agent, name) {
        replaced.rename_node(graph, SId::default());
    }
    graph.insert_stof_data(agent, name, Box::new(field), data);
    Ok(())
}

/// The objects that were made directly under the agent, whether or not a field holds them.
pub fn objects_under(graph: &Graph, agent: &NodeRef) -> HashSet<NodeRef> {
    let children = agent
        .node(graph)
        .into_iter()
        .flat_map(|node| &node.children);
    children.cloned().collect()
}

/// Removes the objects under the agent that are neither `kept` nor in its state.
///
/// Stof frees no object by itself, and goes through all of them each time that it looks a field up.
pub fn drop_unused_objects(graph: &mut Graph, agent: &NodeRef, kept: &HashSet<NodeRef>) {
    let mut unused = &objects_under(graph, agent) - kept;
    let values_of = |node: &NodeRef| -> Vec<ValRef<Val>> {
        data_fields(graph, node)
            .map(|(_, field)| field.value.val.clone())
            .collect()
    };
    let mut pending = values_of(agent);
    // A value may hold itself.
    let mut seen = HashSet::new();
    while let Some(cell) = pending.pop() {
        if !seen.insert(Arc::as_ptr(&cell)) {
            continue;
        }
        match &*cell.read() {
            Val::Obj(node) => {
                unused.remove(node);
                pending.extend(values_of(node));
            }
            Val::List(items) | Val::Tup(items) => pending.extend(items.iter().cloned()),
            Val::Set(items) => pending.extend(items.iter().cloned()),
            Val::Map(entries) => pending.extend(entries.values().cloned()),
            _ => {}
        }
    }
    for node in unused {
        graph.remove_node(&node, false);
    }
}

/// The fields that were assigned since this was last asked, themselves or on an object that they hold.
pub fn take_assigned(graph: &mut Graph, agent: &NodeRef) -> Vec<String> {
    let mut seen = HashSet::from([agent.clone()]);
    let fields = fields_of(graph, agent).into_iter();
    fields
        .filter(|(_, field)| take_mark(graph, field, &mut seen))
        .map(|(name, _)| name)
        .collect()
}

/// Stof marks a field when it is assigned, and not when a list or a map in it changes.
fn take_mark(graph: &mut Graph, field: &DataRef, seen: &mut HashSet<NodeRef>) -> bool {
    let mut pending = vec![field.clone()];
    let mut is_marked = false;
    while let Some(field) = pending.pop() {
        is_marked |= field
            .data_mut(graph)
            .is_some_and(|data| data.validate_clear());
        let held = graph
            .get_stof_data::<Field>(&field)
            .and_then(|field| field.value.try_obj());
        if let Some(node) = held.filter(|node| seen.insert(node.clone())) {
            pending.extend(fields_of(graph, &node).into_iter().map(|(_, field)| field));
        }
    }
    is_marked
}

fn fields_of(graph: &Graph, node: &NodeRef) -> Vec<(String, DataRef)> {
    let named =
        |(name, _): (&str, _)| Some((name.to_owned(), node.node_data_named(graph, name)?.clone()));
    data_fields(graph, node).filter_map(named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_objects_that_the_state_has_let_go_are_dropped() {
        let mut graph = Graph::default();
        let agent = graph.ensure_main_root();
        let loaded = HashSet::from([graph.insert_node("Table", Some(agent.clone()), false)]);
        for age in 0..5 {
            let state =
                json!({"pet": {"age": age, "vet": {"name": "Osei"}}, "slots": [[{"at": age}]]});
            set(&mut graph, &agent, state.as_object().unwrap()).unwrap();
            drop_unused_objects(&mut graph, &agent, &loaded);
            assert_eq!(Value::from(read(&graph, &agent)), state);
            assert_eq!(objects_under(&graph, &agent).len(), 3);
        }
    }
}
