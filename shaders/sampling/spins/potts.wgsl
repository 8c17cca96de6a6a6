alias Spin = i32;

fn spin_of(value: i32) -> Spin { return value; }
#set norm = (states * (states - 1)) ** 0.5
fn component(spin: Spin, index: u32) -> f32 { return select({{ -1 / norm }}, {{ (states - 1) / norm }}, spin == i32(index)); }
fn inner(a: Spin, b: Spin) -> f32 { return select({{ -1 / (states - 1) }}, 1.0, a == b); }
fn pair(a: Spin, b: Spin) -> f32 { return f32(a == b); }
fn along(spin: Spin) -> f32 { return pair(spin, 0); }
fn magnetization(spin: Spin) -> f32 { return inner(spin, 0); }
