//! A policy as an ONNX model, for game engines. The numbers of the fields are those of ONNX's `onnx.proto`.

use crate::{INPUT_LIMIT, Parts, Policy};

/// Old enough for the runtimes that engines bundle.
const IR_VERSION: u64 = 7;
const OPSET: u64 = 13;
/// ONNX's codes for a tensor of floats, and for an attribute that is an integer.
const FLOAT: u64 = 1;
const INT: u64 = 2;

/// A protocol buffer's bytes.
#[derive(Default)]
struct Message(Vec<u8>);

/// A chain of operators, each on the last one's output.
struct Graph {
    message: Message,
    last: String,
}

impl Policy {
    /// The contents of an ONNX file that maps a batch of `observations` to `actions`, with the input scaling and
    /// the clipping inside it. The metadata key `hairpin` has the layout, as JSON.
    pub fn to_onnx(&self) -> Vec<u8> {
        let Parts { interface, scaling, layers, .. } = Parts::of(self);
        let size = interface.observation_size();
        let mut graph = Graph { message: Message::default().bytes(2, "policy"), last: "observations".into() };
        graph = graph.then("centred", "Sub", &[("input.mean", &[size], &scaling.mean)]);
        graph = graph.then("scaled", "Mul", &[("input.scale", &[size], &scaling.scale)]).clip("inputs", INPUT_LIMIT);
        for (index, layer) in layers.iter().enumerate() {
            let [name, weight, bias, relu] =
                ["", ".weight", ".bias", ".relu"].map(|end| format!("layers.{index}{end}"));
            let shape = [layer.bias.len(), layer.inputs()];
            graph = graph.then(&name, "Gemm", &[(&weight, &shape, &layer.weight), (&bias, &shape[..1], &layer.bias)]);
            graph = if index + 1 < layers.len() { graph.then(&relu, "Relu", &[]) } else { graph.clip("actions", 1.0) };
        }
        let graph = graph.message.bytes(11, batch("observations", size).0);
        let graph = graph.bytes(12, batch("actions", interface.actions.len()).0);
        let layout = Message::default().bytes(1, "hairpin").bytes(2, serde_json::json!(interface).to_string());
        let model = Message::default().number(1, IR_VERSION).bytes(2, "hairpin").bytes(3, env!("CARGO_PKG_VERSION"));
        model.bytes(7, graph.0).bytes(8, Message::default().number(2, OPSET).0).bytes(14, layout.0).0
    }
}

impl Graph {
    /// Adds an operator, whose further inputs are `constants`: each a name, a shape and values.
    fn then(mut self, output: &str, operator: &str, constants: &[(&str, &[usize], &[f32])]) -> Self {
        let mut node = Message::default().bytes(1, &self.last);
        for (name, shape, values) in constants {
            let tensor = shape.iter().fold(Message::default(), |tensor, &length| tensor.number(1, length as u64));
            let raw: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            self.message = self.message.bytes(5, tensor.number(2, FLOAT).bytes(8, name).bytes(9, raw).0);
            node = node.bytes(1, name);
        }
        node = node.bytes(2, output).bytes(3, output).bytes(4, operator);
        if operator == "Gemm" {
            // The weights have a row for each output.
            node = node.bytes(5, Message::default().bytes(1, "transB").number(3, 1).number(20, INT).0);
        }
        Self { message: self.message.bytes(1, node.0), last: output.into() }
    }

    fn clip(self, output: &str, limit: f32) -> Self {
        let [least, most] = ["least", "most"].map(|end| format!("{output}.{end}"));
        self.then(output, "Clip", &[(&least, &[], &[-limit]), (&most, &[], &[limit])])
    }
}

/// Declares an input or an output: any number of rows of `size` floats.
fn batch(name: &str, size: usize) -> Message {
    let (rows, columns) = (Message::default().bytes(2, "batch"), Message::default().number(1, size as u64));
    let tensor =
        Message::default().number(1, FLOAT).bytes(2, Message::default().bytes(1, rows.0).bytes(1, columns.0).0);
    Message::default().bytes(1, name).bytes(2, Message::default().bytes(1, tensor.0).0)
}

impl Message {
    fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(value.as_ref().len() as u64);
        message.0.extend(value.as_ref());
        message
    }

    /// Seven bits a byte, lowest first, with the top bit set while more follow.
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }
}
