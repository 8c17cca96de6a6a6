// Spins where they lie in device memory. A rule works on quads, or on single slots.
#include "sampling/state/job.wgsl"
#if by_quads

var<storage, {{ access }}> spins: array<vec4u>;

fn quad_index(word: u32, quad: u32) -> u32 { return word * {{ (slots // 4) ~ "u" if torus else "job.quads" }} + quad; }
fn load_quad(word: u32, quad: u32) -> vec4u { return spins[quad_index(word, quad)]; }
fn load_slot(word: u32, slot: u32) -> u32 { return spins[quad_index(word, slot / 4u)][slot % 4u]; }
#if access == "read_write"
#include "sampling/dispatch/store.wgsl"
fn write_quad(word: u32, quad: u32, value: vec4u) { spins[quad_index(word, quad)] = value; }
#endif
#else

alias Unit = {{ "vec4u" if together > 1 else "u32" }};
var<storage, read_write> spins: array<Unit>;

// Here `word` counts bundles and planes: bundle * PLANES + plane.
fn load_slot(word: u32, slot: u32) -> Unit { return spins[word * job.slots + slot]; }
fn write_slot(word: u32, slot: u32, value: Unit) { spins[word * job.slots + slot] = value; }
#include "sampling/dispatch/store.wgsl"
#endif
