// The four random numbers of one word and slot: one for each chain of discrete spins, or all for one vector.
#include "gpu/philox.wgsl"
#include "sampling/state/job.wgsl"

fn slot_random(word: u32, slot: u32, step: u32, key: vec2u) -> vec4u {
    return philox(vec4u(step, word * {{ slots ~ "u" if torus else "job.slots" }} + slot, 0u, 0u), key);
}
