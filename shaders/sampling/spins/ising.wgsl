alias Spin = f32;

fn spin_of(value: i32) -> Spin { return select(1.0, -1.0, value != 0); }
fn component(spin: Spin, index: u32) -> f32 { return spin; }
fn inner(a: Spin, b: Spin) -> f32 { return a * b; }
fn pair(a: Spin, b: Spin) -> f32 { return a * b; }
fn along(spin: Spin) -> f32 { return spin; }
fn magnetization(spin: Spin) -> f32 { return spin; }
