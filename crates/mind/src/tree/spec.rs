//! Trees as files give them. TOML and XML are both read into these nodes, which have BehaviorTree.CPP's names.

use std::collections::BTreeMap;

use hairpin_base::{Result, ensure, invalid};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{MAX_NODES, toml, xml};

const MAX_NAME_BYTES: usize = 200;

/// A node as a file gives it: `"Name"`, `{ do = "Name", port = "expression" }`, or any other node of a tree.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct NodeSpec {
    /// A standard node, leaf, verb or tree.
    pub(crate) kind: String,
    /// Whether `kind` means the standard node even if a leaf is so called.
    pub(crate) is_standard: bool,
    /// In XML a leaf's port is text; in TOML it is an expression.
    pub(crate) is_xml: bool,
    /// The author's own name for it.
    pub(crate) name: Option<String>,
    pub(crate) ports: BTreeMap<String, String>,
    pub(crate) children: Vec<NodeSpec>,
    /// Where it is in its tree or file.
    pub(crate) place: String,
}

impl NodeSpec {
    /// The leaf, verb or tree called `name`, with these ports.
    pub(crate) fn call(name: &str, ports: &Map<String, Value>) -> Result<Self> {
        Self::try_from(serde_json::json!({ "do": name, "with": ports }))
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }
}

impl TryFrom<Value> for NodeSpec {
    type Error = hairpin_base::Error;

    fn try_from(value: Value) -> Result<Self> {
        toml::read(&value)
    }
}

/// A named tree.
#[derive(Clone, Debug)]
pub(crate) struct TreeSpec {
    pub file: String,
    pub root: NodeSpec,
}

/// The named trees of all of a mind's files.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    pub(crate) trees: BTreeMap<String, TreeSpec>,
    /// The defaults that a `<TreeNodesModel>` gives to the ports of subtrees.
    pub(crate) defaults: BTreeMap<String, BTreeMap<String, String>>,
    nodes: usize,
}

/// What an XML file holds besides its trees.
#[derive(Clone, Debug, Default)]
pub struct Xml {
    /// The paths that it includes.
    pub includes: Vec<String>,
    /// Its `main_tree_to_execute`, or else the only one of its trees that no other of them uses.
    pub main: Option<String>,
}

impl Forest {
    /// Adds the `[trees]` table of a TOML file.
    pub fn add_toml(&mut self, file: &str, trees: &Map<String, Value>) -> Result<()> {
        for (name, root) in trees {
            let root = toml::read(root).map_err(|error| invalid!("tree `{name}`: {error}"))?;
            self.add(file, name, root)?;
        }
        Ok(())
    }

    /// Adds the trees of an XML file.
    pub fn add_xml(&mut self, file: &str, text: &str) -> Result<Xml> {
        xml::read(file, text, self)
    }

    /// Whether a tree has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.trees.contains_key(name)
    }

    /// The trees' names.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.trees.keys().map(String::as_str)
    }

    pub(super) fn add(&mut self, file: &str, name: &str, root: NodeSpec) -> Result<()> {
        ensure!(name.len() <= MAX_NAME_BYTES, "a tree's name has at most {MAX_NAME_BYTES} bytes");
        if let Some(other) = self.trees.get(name) {
            return Err(invalid!("there is already a tree `{name}`, in {}", other.file));
        }
        self.nodes += root.size();
        ensure!(self.nodes <= MAX_NODES, "tree `{name}`: a mind has at most {MAX_NODES} nodes");
        self.trees.insert(name.into(), TreeSpec { file: file.into(), root });
        Ok(())
    }
}
