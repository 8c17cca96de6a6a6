alias Spin = f32;

fn spin_at(chain: u32, place: u32) -> Spin { return select(1.0, -1.0, stored(chain, 0u, place) == 1u); }
fn component(spin: Spin, index: u32) -> f32 { return spin; }
fn inner(a: Spin, b: Spin) -> f32 { return a * b; }
fn pair(a: Spin, b: Spin) -> f32 { return a * b; }
fn along(spin: Spin) -> f32 { return spin; }
fn magnetization(spin: Spin) -> f32 { return spin; }
