//! Trees in BehaviorTree.CPP's XML, as Groot writes it.

use std::collections::{BTreeMap, BTreeSet};

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::scope::braced;
use super::{Forest, MAX_DEPTH, NodeSpec, Xml};

struct Element {
    tag: String,
    attributes: BTreeMap<String, String>,
    children: Vec<Element>,
    line: usize,
}

impl Element {
    fn need(&mut self, attribute: &str) -> Result<String> {
        self.attributes
            .remove(attribute)
            .ok_or_else(|| invalid!("line {}: <{}> needs `{attribute}`", self.line, self.tag))
    }
}

pub(super) fn read(file: &str, text: &str, forest: &mut Forest) -> Result<Xml> {
    let mut root = document(text.trim_start_matches('\u{feff}'))?;
    ensure!(root.tag == "root", "line {}: a behaviour tree's file begins with <root>, not <{}>", root.line, root.tag);
    let format = root.attributes.remove("BTCPP_format").unwrap_or_else(|| "4".into());
    ensure!(format == "3" || format == "4", "line {}: BTCPP_format must be 3 or 4, not {format}", root.line);
    let (mut includes, mut unused, mut used) = (Vec::new(), Vec::new(), BTreeSet::new());
    for mut element in root.children {
        let line = element.line;
        match element.tag.as_str() {
            "include" => {
                ensure!(!element.attributes.contains_key("ros_pkg"), "line {line}: `ros_pkg` is not supported");
                includes.push(element.need("path")?);
            }
            "BehaviorTree" => {
                let name = element.attributes.remove("ID").unwrap_or_else(|| "BehaviorTree".into());
                let count = element.children.len();
                ensure!(count == 1, "line {line}: tree `{name}` must have one node at its top, not {count}");
                let top = node(element.children.remove(0), format == "3", &mut used)?;
                forest.add(file, &name, top).within(format_args!("line {line}"))?;
                unused.push(name);
            }
            "TreeNodesModel" => model(element, forest)?,
            tag => {
                let error = unknown("element", tag, ["BehaviorTree", "include", "TreeNodesModel"]);
                return Err(invalid!("line {line}: {error}"));
            }
        }
    }
    // A lone tree is the main one even if it uses itself, so that the error names the cycle.
    if unused.len() > 1 {
        unused.retain(|name| !used.contains(name));
    }
    let only = unused.pop().filter(|_| unused.is_empty());
    Ok(Xml { includes, main: root.attributes.remove("main_tree_to_execute").or(only) })
}

/// Of a model, only the defaults of subtrees' ports change what a tree does.
fn model(element: Element, forest: &mut Forest) -> Result<()> {
    for mut subtree in element.children.into_iter().filter(|child| child.tag == "SubTree") {
        let defaults = forest.defaults.entry(subtree.need("ID")?).or_default();
        for mut port in subtree.children {
            if let Some(mut default) = port.attributes.remove("default").filter(|default| !default.is_empty()) {
                let name = port.need("name")?;
                spell_out(&name, &mut default);
                defaults.insert(name, default);
            }
        }
    }
    Ok(())
}

fn node(mut element: Element, is_old: bool, used: &mut BTreeSet<String>) -> Result<NodeSpec> {
    let kind = match element.tag.as_str() {
        "Action" | "Condition" | "Control" | "Decorator" => element.need("ID")?,
        tag => tag.into(),
    };
    let mut name = element.attributes.remove("name").filter(|name| !name.is_empty() && *name != kind);
    // Groot writes every port of a node's model, and leaves those that are not used empty.
    element.attributes.retain(|key, value| {
        !matches!(key.as_str(), "_description" | "_uid" | "_fullpath") && (!value.is_empty() || key == "value")
    });
    if kind == "Context" && element.attributes.contains_key("when") {
        let context = name.take().ok_or_else(|| invalid!("line {}: <Context> needs `name`", element.line))?;
        let when = element.need("when")?;
        element.attributes.insert(context, when);
    }
    if is_old && kind == "SubTree" {
        // Version 3 remaps without braces.
        let is_bare = |key: &String, value: &String| key != "ID" && !key.starts_with('_') && !value.starts_with('{');
        for (_, value) in element.attributes.iter_mut().filter(|(key, value)| is_bare(key, value)) {
            *value = format!("{{{value}}}");
        }
    }
    element.attributes.iter_mut().for_each(|(port, value)| spell_out(port, value));
    used.insert(element.attributes.get("ID").unwrap_or(&kind).clone());
    let children = element.children.into_iter().map(|child| node(child, is_old, used)).collect::<Result<_>>()?;
    let place = format!("line {}", element.line);
    Ok(NodeSpec { kind, is_standard: false, is_xml: true, name, ports: element.attributes, children, place })
}

/// `{=}` is short for the entry that has its port's name.
fn spell_out(port: &str, value: &mut String) {
    if braced(value) == Some("=") {
        *value = format!("{{{port}}}");
    }
}

fn document(text: &str) -> Result<Element> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut root) = (Vec::<Element>::new(), None);
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
        counted = position;
        match reader.read_event().map_err(|error| invalid!("line {line}: not valid XML: {error}"))? {
            Event::Start(tag) => {
                ensure!(root.is_none(), "line {line}: there is more after </root>");
                ensure!(open.len() < MAX_DEPTH + 2, "line {line}: a tree is at most {MAX_DEPTH} deep");
                open.push(element(&tag, line).map_err(|error| invalid!("line {line}: not valid XML: {error}"))?);
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (closed, Some(parent)) => parent.children.extend(closed),
                (closed, None) => root = closed,
            },
            Event::Eof => break,
            _ => {}
        }
    }
    match open.last() {
        Some(inner) => Err(invalid!("line {line}: the file is cut short, inside <{}>", inner.tag)),
        None => root.ok_or_else(|| invalid!("there is no <root> in this XML")),
    }
}

fn element(tag: &BytesStart, line: usize) -> Result<Element, quick_xml::Error> {
    let mut attributes = BTreeMap::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        // People write a bare `&&` in conditions, and BehaviorTree.CPP's own reader lets them.
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map(String::from).unwrap_or_else(|_| {
            let entities = [("&lt;", "<"), ("&gt;", ">"), ("&apos;", "'"), ("&quot;", "\""), ("&amp;", "&")];
            entities.iter().fold(attribute.value.to_string(), |value, (entity, plain)| value.replace(entity, plain))
        });
        attributes.insert(attribute.key.as_ref().to_owned(), value);
    }
    Ok(Element { tag: tag.name().as_ref().to_owned(), attributes, children: Vec::new(), line })
}
