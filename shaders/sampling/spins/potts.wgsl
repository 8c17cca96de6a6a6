alias Spin = i32;

const Q = {{ states }}.0;

fn spin_of(value: i32) -> Spin { return value; }
fn component(spin: Spin, index: u32) -> f32 { return select(-1.0, Q - 1.0, spin == i32(index)) / sqrt(Q * (Q - 1.0)); }
fn inner(a: Spin, b: Spin) -> f32 { return select(-1.0 / (Q - 1.0), 1.0, a == b); }
fn pair(a: Spin, b: Spin) -> f32 { return f32(a == b); }
fn along(spin: Spin) -> f32 { return pair(spin, 0); }
fn magnetization(spin: Spin) -> f32 { return inner(spin, 0); }
