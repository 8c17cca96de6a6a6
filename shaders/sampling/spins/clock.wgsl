#include "sampling/spins/vector.wgsl"

alias Spin = vec2f;
const FIELD_AXIS = 0;

fn spin_of(value: i32) -> Spin { return on_circle(f32(value) * {{ 1 / states }}); }
