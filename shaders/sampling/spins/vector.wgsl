// What all unit vectors share. The kind gives Spin, and FIELD_AXIS.
#include "sampling/circle.wgsl"

fn component(spin: Spin, index: u32) -> f32 { return spin[index]; }
fn inner(a: Spin, b: Spin) -> f32 { return dot(a, b); }
fn pair(a: Spin, b: Spin) -> f32 { return dot(a, b); }
#if direction
const FIELD_DIRECTION = Spin({{ direction | join(", ") }});
fn along(spin: Spin) -> f32 { return dot(spin, FIELD_DIRECTION); }
#else
fn along(spin: Spin) -> f32 { return spin[FIELD_AXIS]; }
#endif
fn magnetization(spin: Spin) -> f32 { return along(spin); }

// One Newton step, which takes away the rounding of an update.
fn unit(spin: Spin) -> Spin { return spin * (1.5 - 0.5 * dot(spin, spin)); }
